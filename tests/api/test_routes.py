"""Every page and API route, as each role and as a stranger. A route that is not listed fails."""

import pytest
from django.db import connection, reset_queries
from django.db.models import F, Value
from django.db.models.functions import Concat
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from curation import models as curation
from kg import models as kg
from termloom.accounts import invitations, links
from termloom.accounts.models import AuditEvent, Invitation, Role, Token, User
from termloom.api.schema import document
from tests import graphs
from tests.api.areas import AREAS
from tests.api.areas.listing import Page
from tests.api.calls import Caller, operations, rolled_back
from tests.api.world import curie

STRANGER = "stranger"
RANKS = [STRANGER, *Role.values]
MARKUP = "\"'><img src=x>{{7*7}}"


def token_in(path):
    return path.strip("/").split("/")[1:]


def pages_of(world, examples):
    def ids(operation):
        return examples[operation].ids

    def read(role, *given):
        return Page(role, None, given)

    def write(role, *given):
        return Page(None, role, given)

    viewer, annotator, curator, admin = Role.values
    gold, gout, release = world.gold_set.pk, graphs.term("gout"), "first"
    groups = [
        (read(STRANGER), "health api_schema"),
        (Page(STRANGER, STRANGER), "sign_in set_language"),
        (read(STRANGER, "zh-hans"), "script_catalogue"),
        (Page(STRANGER, STRANGER, token_in(links.first_admin_path())), "first_admin"),
        (Page(STRANGER, STRANGER, token_in(invitations.path_of(world.invitation))), "join"),
        (
            Page(STRANGER, STRANGER, token_in(invitations.reset_path(world.colleague))),
            "reset_password",
        ),
        (Page(STRANGER, STRANGER, ["off"]), "demo_sign_in openid_connect_callback"),
        (write(STRANGER, "off"), "openid_connect_login"),
        (write(viewer), "sign_out"),
        (read(viewer), "home api_docs concepts charts dropped table subsets dashboard activity"),
        (read(viewer), "history quality gold_sets sources runs versions models tools"),
        (read(viewer), "gold_concepts hierarchy"),
        (Page(viewer, viewer), "change_password tokens mark"),
        (Page(viewer, curator), "types"),
        (Page(viewer, admin), "assignments releases"),
        (write(viewer), "export_graph"),
        (write(viewer, *ids("revoke_token")), "revoke_token"),
        (read(viewer, curie("gout")), "concept"),
        (read(viewer, gout), "term"),
        (read(viewer, world.documents[0]), "document"),
        (read(viewer, world.corpus), "source"),
        (read(viewer, *ids("get_job")), "job download"),
        (write(viewer, *ids("cancel_job")), "cancel_job"),
        (read(viewer, *ids("get_run")), "run cleaning"),
        (read(viewer, world.comparison), "comparison"),
        (read(viewer, world.model), "model training_data decisions_used"),
        (read(viewer, world.subset), "subset"),
        (read(viewer, gold), "gold_set gold_agreement gold_disagreements"),
        (read(viewer, gold, 1), "gold_version"),
        (read(viewer, release), "release download_release"),
        (read(viewer, release, "manifest.json"), "release_file"),
        (write(viewer, release), "verify_release"),
        (write(annotator, gold), "gold_next"),
        (read(annotator, world.rating), "gold_editor"),
        (write(annotator, world.rating), "gold_edit gold_finish"),
        (write(annotator, world.finished), "gold_reopen"),
        (read(curator), "review disputes"),
        (read(curator, "synonym"), "queue"),
        (Page(curator, curator), "sheets create_concept new_gold_set sssom"),
        (write(curator), "answer export_sheet bulk save_filters compare_versions export_feedback"),
        (write(curator), "tag cluster"),
        (write(curator, "synonym"), "undo_last"),
        (Page(curator, curator, [world.sheet]), "sheet"),
        (Page(curator, curator, [gout]), "neighbourhood"),
        (write(curator, graphs.term("zorbex")), "restore"),
        (write(curator, graphs.concept("gout")), "edit_concept"),
        (write(curator, world.view), "delete_view"),
        (write(curator, world.subset), "update_subset delete_subset"),
        (write(curator, world.dispute), "rule"),
        (write(curator, world.judgement), "undo"),
        (write(curator, world.mappings), "withdraw_sssom"),
        (write(curator, world.preview), "preview_again confirm_import"),
        (Page(curator, curator, [gold]), "gold_settings"),
        (read(curator, gold), "gold_adjudicate"),
        (write(curator, gold), "gold_sample gold_freeze export_gold gold_undo_ruling gold_predict"),
        (write(curator, gold, world.span_dispute), "gold_rule"),
        (read(admin), "audit_log label_studio"),
        (Page(admin, admin), "people backups repair"),
        (write(admin), "invite import_pubmed import_gold set_guidelines set_raters"),
        (write(admin), "start_run plan_run retrain label_studio_connect label_studio_push"),
        (write(admin), "label_studio_pull label_studio_disconnect"),
        (write(admin, world.account.pk), "label_studio_link"),
        (write(admin, "corpus"), "import"),
        (write(admin, world.viewer.pk), "set_access make_reset_link"),
        (write(admin, world.invitation.pk), "withdraw_invitation"),
        (write(admin, 1), "unassign"),
        (write(admin, world.reversion), "restore_reverted"),
        (Page(admin, admin, [world.corpus]), "withdraw"),
        (write(admin, world.unused_set.pk), "gold_delete gold_train"),
        (write(admin, world.failed_run), "resume_run"),
        (write(admin, *ids("publish_version")), "publish_version discard_version"),
        (write(admin, *ids("roll_back")), "roll_back"),
    ]
    others = {name: page for area in AREAS for name, page in area.pages(world).items()}
    return others | {name: page for page, names in groups for name in names.split()}


def routes(patterns=None, namespace=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, namespace or entry.namespace)
        else:
            yield namespace, entry.name


def _client(world, role):
    client = Client()
    if role != STRANGER:
        client.force_login(getattr(world, role))
    return client


def _attempt(send, *arguments, **data):
    """The response, and whether anything but a log, a session or a lock was written."""
    reset_queries()  # A full log would hide the new ones.
    with rolled_back(), CaptureQueriesContext(connection) as queries:
        response = send(*arguments, **data)
    writes = [q["sql"] for q in queries if q["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
    passing = "accounts_auditevent", "django_session", "last_used_at", "UPDATE kg_graph "
    return response, any(not any(name in sql for name in passing) for sql in writes)


def _is_refused(response):
    sent_away = response.status_code == 302 and response.url.startswith("/sign-in/?next=")
    return sent_away or response.status_code in (401, 403)


def test_each_route_serves_its_role_and_no_lower_one(world, examples):
    pages, wrong = pages_of(world, examples), []
    assert {name for namespace, name in routes() if not namespace} == pages.keys()
    assert {name for namespace, name in routes() if namespace} - {None} <= examples.keys()
    assert examples.keys() == operations().keys()

    def judge(name, role, lowest, response, wrote):
        if lowest is None or RANKS.index(role) < RANKS.index(lowest):
            is_right = not wrote and (lowest is None or _is_refused(response))
        else:  # Higher roles may be refused what is another person's own.
            is_right = role != lowest or not _is_refused(response) or name == "rule"
        if not is_right or response.status_code >= 500:
            wrong.append((name, response.request["REQUEST_METHOD"], role, response.status_code))

    for role in RANKS:
        caller = Caller(None if role == STRANGER else getattr(world, role))
        for name, example in examples.items():
            found = _attempt(caller.send, name, *example.ids, **example.data)
            judge(name, role, example.role, *found)
        for name, page in pages.items():
            for method, lowest in (("get", page.reads), ("post", page.writes or page.reads)):
                send = getattr(_client(world, role), method)
                response, wrote = _attempt(send, reverse(name, args=page.ids))
                judge(name, role, lowest, response, wrote)
                if lowest is None and role == STRANGER and STRANGER not in page[:2]:
                    assert _is_refused(response), name
                if "text/html" in response.get("Content-Type", ""):
                    policy = response["Content-Security-Policy"]
                    assert "default-src 'none'" in policy and "script-src 'self';" in policy
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_what_people_wrote_stays_text_on_every_page(language, world, examples):
    pages = pages_of(world, examples)
    for model, fields in {
        kg.Document: "text identifier",
        kg.Term: "text",
        kg.Source: "name",
        kg.SemanticType: "name",
        kg.VocabularyEntry: "text code",
        kg.Job: "title error",
        curation.Judgement: "comment",
        curation.GoldSet: "name guidelines",
        curation.Subset: "name",
        curation.SavedView: "name",
        curation.Queue: "guidelines",
        curation.FilledSheet: "name reviewer",
        User: "username",
        Token: "name",
        Invitation: "name",
        AuditEvent: "detail",
    }.items():
        model.objects.update(
            **{
                f: Concat(F(f), Value(MARKUP), output_field=model._meta.get_field(f))
                for f in fields.split()
            }
        )
    world.gold_set.labels[0]["name"] += MARKUP
    world.gold_set.save(update_fields=["labels"])
    shown = 0
    for name, page in pages.items():
        if page.reads not in (None, STRANGER):
            client = _client(world, "curator" if page.reads == "viewer" else page.reads)
            for query in ({}, {"q": MARKUP}):
                response = client.get(
                    reverse(name, args=page.ids), query, HTTP_ACCEPT_LANGUAGE=language
                )
                text = "" if response.streaming else response.text
                assert "<img src=x" not in text or "json" in response["Content-Type"], name
                shown += text.count("&lt;img src=x&gt;{{7*7}}") > 1
    assert shown > 50


def test_only_admins_name_a_model_a_path_or_a_server():
    """Of all that the API takes. The pages' forms for these are the admins' too."""
    naming = {}
    for name, (_, _, described) in operations().items():
        for content in described.get("requestBody", {}).get("content", {}).values():
            shape = document()["components"]["schemas"][
                content["schema"]["$ref"].rpartition("/")[2]
            ]
            if shape.get("properties", {}).keys() & {"settings", "model", "url", "path", "output"}:
                naming[name] = described["x-role"]
    assert {"start_run", "connect_studio"} <= naming.keys() and set(naming.values()) == {"admin"}
