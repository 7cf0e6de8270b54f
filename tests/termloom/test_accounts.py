import re
from datetime import timedelta
from uuid import UUID

import pytest
from django.db.models import F
from django.test import Client
from django.urls import URLResolver, get_resolver

from termloom.accounts import links, throttling
from termloom.accounts.models import AuditEvent, Invitation, User
from tests.api.calls import Caller
from tests.installation import PASSWORD

pytestmark = pytest.mark.django_db


def every_path(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        pattern = re.sub("<uuid:.*?>", str(UUID(int=1)), str(entry.pattern))
        path = prefix + re.sub("<.*?>", "1", re.sub("<curie:.*?>", "TL:1", pattern))
        yield from (
            every_path(entry.url_patterns, path) if isinstance(entry, URLResolver) else [path]
        )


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


def sign_in(name, password, address="192.0.2.1"):
    return Client(REMOTE_ADDR=address).post("/sign-in/", {"username": name, "password": password})


def test_guessing_is_stopped_for_a_while_and_locks_out_nobody_elsewhere():
    User.objects.create_user("ada", None, PASSWORD)
    for _ in range(throttling.GUESSES_AT_ONE_NAME):
        assert "correct username and password" in sign_in("ada", "guess").text
    assert "Too many wrong passwords" in sign_in("ada", PASSWORD).text
    assert sign_in("ada", PASSWORD, "192.0.2.2").url == "/"
    AuditEvent.objects.update(at=F("at") - throttling.PERIOD)
    assert sign_in("ada", PASSWORD).url == "/"


def test_guessing_from_many_addresses_or_with_a_token_is_stopped_too(monkeypatch):
    monkeypatch.setattr(throttling, "GUESSES_IN_ALL", 3)
    api = Caller(User.objects.create_user("ada", None, PASSWORD))
    sign_in("ada", "guess")
    assert api.refusal("create_token", name="x", password="guess")[0] == 400
    assert api.refusal("change_password", old_password="guess", new_password=PASSWORD)[0] == 400
    assert "Too many" in api.refusal("create_token", name="x", password=PASSWORD)[1]
    assert "Too many" in sign_in("ada", PASSWORD, "192.0.2.9").text


def test_requests_past_the_rate_are_refused_for_that_caller_alone(monkeypatch, viewer, admin):
    monkeypatch.setattr(throttling, "REQUESTS_A_MINUTE", 2)
    monkeypatch.setattr(throttling, "time", type("Clock", (), {"time": lambda: 45}))
    eager = Caller(viewer)
    *served, refused = (eager.send("get_me") for _ in range(3))
    assert [each.status_code for each in served] == [200, 200]
    assert (refused.json()["code"], refused["Retry-After"]) == ("throttled", "15")
    assert Caller(admin)("get_me")["username"] == "admin"


def joining(link, name):
    form = {"username": name, "password1": PASSWORD, "password2": PASSWORD, "role": "admin"}
    return Client().post(link, form).status_code


def test_an_invitation_gives_its_role_once(admin, signed_in):
    client = signed_in(admin)
    page = client.post("/people/invitations/", {"name": "Ada", "role": "annotator"}, follow=True)
    [link] = re.findall(r'/join/[^"]+', page.text)
    assert [joining(link.replace(".", "0."), "eve"), joining(link, "ada")] == [400, 302]
    assert joining(link, "again") == 400 and "/join/" not in client.get("/people/").text
    assert dict(User.objects.values_list("username", "role")) == {
        "admin": "admin",
        "ada": "annotator",
    }


@pytest.mark.parametrize("end", ["withdrawn", "old", "author deactivated"])
def test_an_invitation_ends(end, admin):
    api = Caller(admin)
    link = api("invite", name="Ada", role="admin")["link"]
    if end == "withdrawn":
        api("withdraw_invitation", api.rows("list_invitations")[0]["id"])
    Invitation.objects.update(created_at=F("created_at") - timedelta(8 if end == "old" else 6))
    User.objects.update(is_active=end != "author deactivated")
    assert joining(link, "ada") == 400


def test_a_reset_link_sets_the_password_once_and_ends_old_sessions(admin, curator, signed_in):
    old_session, client = signed_in(curator), Client()
    [link] = re.findall(
        r'/password/[^"]+', signed_in(admin).post(f"/people/{curator.pk}/reset/").text
    )
    form = dict.fromkeys(["new_password1", "new_password2"], PASSWORD)
    assert client.post(client.get(link).url, form).url == "/"
    assert sign_in("curator", PASSWORD).url == "/" and old_session.get("/").status_code == 302
    assert "used or too old" in Client().get(link).text


def test_the_audit_log_says_who_did_what_and_keeps_no_secret(admin, curator, signed_in):
    client, api = signed_in(admin), Caller(admin)
    sign_in(PASSWORD, "typed in the wrong field")
    signed_in(curator).get("/people/")
    client.post(f"/people/{curator.pk}/", {"role": "viewer"})
    client.post(f"/people/{curator.pk}/", {"role": "no such role"})
    joining(api("invite", name="Ada", role="curator")["link"], "ada")
    assert [(e["user"], e["action"], e["detail"]) for e in api.rows("list_audit_log")][::-1] == [
        ("admin", "sign in", ""),
        (None, "wrong password", "(no such name)"),
        ("curator", "sign in", ""),
        ("curator", "forbidden: people", ""),
        ("admin", "set access", "curator as viewer, deactivated"),
        ("admin", "invite", "Ada as curator"),
        ("ada", "sign in", ""),
        ("ada", "join", "ada as curator, invited by admin"),
    ]
    found = client.get("/people/audit/?q=deactivated").text
    assert "set access" in found and "sign in</td>" not in found
