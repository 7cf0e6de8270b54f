import re
from uuid import UUID

import pytest
from django.urls import URLResolver, get_resolver

from termloom.accounts import links
from termloom.accounts.models import User
from tests.installation import PASSWORD

pytestmark = pytest.mark.django_db

OPEN_TO_ALL = {"/health", "/sign-in/", "/first-admin/1/", "/demo/1/"}


def every_path(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        pattern = re.sub("<uuid:.*?>", str(UUID(int=1)), str(entry.pattern))
        path = prefix + re.sub("<.*?>", "1", re.sub("<curie:.*?>", "TL:1", pattern))
        yield from (
            every_path(entry.url_patterns, path) if isinstance(entry, URLResolver) else [path]
        )


def test_every_page_needs_a_sign_in(client):
    paths = {path for path in every_path() if not path.startswith("/api/")} - OPEN_TO_ALL
    paths.add("/api/v1/docs/")
    assert len(paths) > 30
    for path in paths:
        for response in (client.get(path), client.post(path)):
            assert response.url.startswith("/sign-in/"), path
        assert client.post(path, headers={"HX-Request": "true"}).status_code == 401


@pytest.mark.parametrize("role", ["viewer", "admin"])
def test_no_page_breaks_on_an_empty_installation(role, signed_in):
    client = signed_in(User.objects.create(username="someone", role=role))
    for path in sorted(set(every_path()) - {"/sign-out/"}):
        assert client.get(path).status_code < 500 and client.post(path).status_code < 500


def test_the_first_admin_link_works_once(client):
    form = {"username": "first", "password1": PASSWORD, "password2": PASSWORD}
    assert client.post("/first-admin/guess/", form).status_code == 404
    assert client.post(links.first_admin_path(), form).url == "/"
    assert client.post(links.first_admin_path(), form | {"username": "second"}).url == "/sign-in/"
    assert list(User.objects.values_list("username", "role")) == [("first", "admin")]


def test_the_demo_link_signs_nobody_in_outside_the_demo(client, admin):
    assert client.get(links.demo_path(admin)).status_code == 404


def test_only_admins_change_access_and_never_their_own(admin, curator, signed_in):
    theirs = signed_in(curator)
    assert theirs.post(f"/people/{curator.pk}/", {"role": "admin"}).status_code == 403
    assert signed_in(admin).post(f"/people/{admin.pk}/", {"role": "viewer"}).status_code == 404
    signed_in(admin).post(f"/people/{curator.pk}/", {"role": "curator"})
    assert theirs.get("/review/").url.startswith("/sign-in/")
