"""The technology lists, and their use in a corpus."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from patents import technologies
from patents.analysis import figures
from patents.models import Technology
from patents.views.api.analysis import GroupFigures, analysis_of
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Rows, Window


class TechnologyList(inputs.Input):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField()
    synonyms = inputs.texts()


class TechnologyUse(GroupFigures):
    technology = serializers.CharField(source="label")
    year = serializers.CharField(help_text="Empty for all documents, dated or not.")


@operation(TechnologyList, paged=True)
def list_technologies(request: Request) -> Rows:
    """List the technologies with their synonyms."""
    return Rows(Technology.objects.all(), ["name"])


@operation(TechnologyList, role=Role.CURATOR, body=TechnologyList, status=201)
def add_technology(request: Request, **given: Any) -> Technology:
    """Add a technology."""
    return technologies.save(request.user, Technology(), **given)


@operation(TechnologyList, role=Role.CURATOR, body=TechnologyList)
def change_technology(request: Request, pk: int, **given: Any) -> Technology:
    """Replace a technology's name and synonyms."""
    return technologies.save(request.user, get_object_or_404(Technology, pk=pk), **given)


@operation(role=Role.CURATOR)
def delete_technology(request: Request, pk: int) -> None:
    """Delete a technology."""
    technologies.delete(request.user, get_object_or_404(Technology, pk=pk))


@operation(TechnologyUse, paged=True)
def list_technology_use(request: Request, pk: int) -> Window:
    """List how many of a corpus's documents mention each technology, in all and by year."""
    return Window.over(figures.technology_use(analysis_of(pk)))
