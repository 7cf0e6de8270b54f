"""Named releases of the graph."""

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from curation.models import Release
from curation.releases import files, making
from curation.scope import Scope
from curation.views import releases as pages
from curation.views.api.exports import FORMATS
from curation.views.api.scopes import Scoped
from kg.models import Job
from kg.views.api.jobs import started, starts_job
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.operations import FILE, operation
from termloom.api.paging import Rows


class ReleaseRecord(serializers.ModelSerializer):
    manifest = serializers.DictField(help_text="As in its manifest.json, which lists its files.")

    class Meta:
        model = Release
        fields = ["name", "created_at", "manifest_sha256", "manifest"]


class NewRelease(Scoped):
    name = serializers.CharField()
    notes = inputs.optional_text()
    formats = serializers.ListField(
        child=serializers.ChoiceField(FORMATS), required=False, help_text="By default, all."
    )


@operation(ReleaseRecord, paged=True)
def list_releases(request: Request) -> Rows:
    """List the releases, newest first."""
    return Rows(Release.objects.all(), ["-pk"])


@starts_job(role=Role.ADMIN, body=NewRelease)
def create_release(
    request: Request, name: str, notes: str, scope: Scope, formats: list[str] | None = None
) -> Job:
    """Release the live graph under a name. A release never changes."""
    return started(making.create_release(request.user, name, notes, formats, scope))


@operation(ReleaseRecord)
def get_release(request: Request, name: str) -> Release:
    """A release's manifest, with its checksums and its summary of changes."""
    return get_object_or_404(Release, name=name)


@operation(responses=FILE)
def download_release(request: Request, name: str) -> HttpResponseBase:
    """A whole release as a zip file."""
    return pages.download(request, name)


@operation(responses=FILE)
def download_release_file(request: Request, name: str, path: str) -> HttpResponseBase:
    """One file of a release, by its path in the manifest."""
    return pages.download_file(request, name, path)


@starts_job()
def verify_release(request: Request, name: str) -> Job:
    """Check a release's files against their checksums."""
    return started(files.create_verification(get_object_or_404(Release, name=name), request.user))
