"""For every operation: the lowest role that may call it, and a call that succeeds in the world."""

import json
from typing import NamedTuple

from curation.graph_export import create_graph_export
from kg import jobs
from termloom.accounts import tokens
from tests import graphs
from tests.api.calls import Caller
from tests.api.world import curie
from tests.installation import PASSWORD
from tests.marked_graphs import DRUG


class Example(NamedTuple):
    role: str
    ids: tuple
    data: dict


def _examples_for(role):
    return lambda *ids, **data: Example(role, ids, data)


viewer, annotator, curator, admin = map(_examples_for, ("viewer", "annotator", "curator", "admin"))


def examples_in(world):
    gout, zorbex, gold = graphs.term("gout"), graphs.term("zorbex"), world.gold_set.pk
    pair, files = graphs.subject("gout", "podagra"), [("a.txt", "gout")]
    answer = {"subject": pair, "answer": "same"}
    split = {"action": "split", "terms": [gout]}
    exported = Caller(world.viewer).carry_out("export_graph")["id"]
    queued = jobs.enqueue(create_graph_export("tsv", world.viewer)).pk
    token, _ = tokens.issue(world.viewer, "old", "read")
    previous, live, held = map(graphs.run_of, ("previous", "live", "held"))
    period = {
        "person": world.curator.pk,
        "since": "2020-01-01T00:00Z",
        "until": "2999-01-01T00:00Z",
    }
    return {
        "get_status": viewer(),
        "search_concepts": viewer(q="gout"),
        "look_up": viewer(texts=["gout", "MESH:D006493", curie("gout")]),
        "mark": viewer(text="Heparin for gout."),
        "get_census": viewer(),
        "list_concepts": viewer(),
        "get_concept": viewer(curie("gout")),
        "edit_concept": curator(curie("gout"), **split),
        "edit_many": curator(key="k", items=[split | {"concept": curie("gout")}]),
        "list_terms": viewer(),
        "get_term": viewer(gout),
        "list_mentions": viewer(gout),
        "list_sightings": viewer(graphs.term("chronic sclerosing cholangitis")),
        "list_dropped": viewer(),
        "list_drop_reasons": viewer(),
        "restore_term": curator(zorbex),
        "list_documents": viewer(),
        "get_document": viewer(world.documents[0]),
        "list_types": viewer(),
        "add_or_move_type": curator(name="Vaccine", broader=DRUG),
        "list_sources": viewer(),
        "get_source": viewer(world.corpus),
        "list_entries": viewer(world.names),
        "import_corpus": admin(name="more", files=files),
        "import_vocabulary": admin(name="more", files=files),
        "import_gold": admin(name="more", files=files),
        "import_pubmed": admin(name="more", pmids="1, 2"),
        "preview_again": curator(world.preview),
        "confirm_import": curator(world.preview),
        "list_jobs": viewer(),
        "get_job": viewer(exported),
        "cancel_job": viewer(queued),
        "download": viewer(exported),
        "list_queues": viewer(),
        "set_raters": admin("synonym", raters=2),
        "deal": curator("boundary", count=2),
        "deal_neighbours": curator(gout),
        "answer": curator(**answer),
        "answer_many": curator(items=[answer]),
        "answer_group": curator(key="k", answers={pair: "same"}),
        "undo_last": curator("synonym"),
        "list_judgements": viewer(),
        "get_judgement": viewer(world.judgement),
        "undo_judgement": curator(world.judgement),
        "list_disputes": curator(),
        "get_dispute": curator(world.dispute),
        "rule": curator(world.dispute, answer="apply"),
        "get_quality": viewer(),
        "list_gold_presets": viewer(),
        "list_annotators": curator(),
        "list_gold_sets": viewer(),
        "create_gold_set": curator(name="new", labels=[{"name": "gene"}], annotators=["curator"]),
        "get_gold_set": viewer(gold),
        "change_gold_set": curator(gold, guidelines="Mark genes."),
        "delete_gold_set": admin(world.unused_set.pk),
        "sample_documents": curator(gold, corpus=world.corpus, count=1),
        "list_gold_versions": viewer(gold),
        "freeze": curator(gold),
        "get_gold_version": viewer(gold, 1),
        "next_passage": annotator(gold),
        "list_ratings": viewer(gold),
        "get_rating": annotator(world.rating),
        "edit_rating": annotator(world.rating, add=[{"start": 0, "end": 3, "label": "gene"}]),
        "finish_rating": annotator(world.rating, revision=0, no_entities=True),
        "reopen_rating": annotator(world.finished),
        "get_agreement": viewer(gold),
        "get_agreement_table": viewer(gold),
        "list_disagreements": viewer(gold),
        "list_span_disputes": curator(gold),
        "get_span_dispute": curator(gold, world.span_dispute),
        "rule_on_spans": curator(gold, world.span_dispute, version=0),
        "undo_span_ruling": curator(gold, world.span_dispute),
        "export_gold": curator(gold, format="jsonl"),
        "train_tagger": admin(gold, settings={"tagger.steps": 5}),
        "predict": curator(gold, machine="dictionary"),
        "export_graph": viewer(format="obo"),
        "export_feedback": curator(),
        "list_sssom_imports": curator(),
        "import_sssom": curator(files=files),
        "withdraw_sssom": curator(world.mappings),
        "list_releases": viewer(),
        "create_release": admin(name="second"),
        "get_release": viewer("first"),
        "download_release": viewer("first"),
        "download_release_file": viewer("first", "manifest.json"),
        "verify_release": viewer("first"),
        "list_runs": viewer(),
        "get_settings": viewer(recipe="published"),
        "plan_run": admin(settings={"tagger.steps": 5}),
        "start_run": admin(retrain=True),
        "get_run": viewer(live),
        "resume": admin(world.failed_run),
        "list_log": viewer(exported),
        "get_versions": viewer(),
        "list_version_events": viewer(),
        "publish_version": admin(held),
        "discard_version": admin(held),
        "roll_back": admin(previous),
        "list_comparisons": viewer(),
        "compare_versions": curator(old=previous, new=live),
        "get_comparison": viewer(world.comparison),
        "list_changes": viewer(world.comparison, kind="merges"),
        "list_models": viewer(),
        "get_model": viewer(world.model),
        "list_training_data": viewer(world.model),
        "list_decisions_used": viewer(world.model),
        "get_term_provenance": viewer(gout),
        "get_judgement_provenance": viewer(world.judgement),
        "create_concept": curator(text="zorbexine", type=DRUG),
        "act_on_many": curator(key="k", concepts=[curie("gout")], action="approved"),
        "suggest_mappings": curator(vocabulary=world.names, concepts=[curie("gout")]),
        "list_hierarchy": viewer(),
        "list_views": viewer(),
        "save_view": curator(name="new", criteria={"unlisted": True}),
        "delete_view": curator(world.view),
        "list_subsets": viewer(),
        "create_subset": curator(name="new", texts=["gout"]),
        "get_subset": viewer(world.subset),
        "change_subset": curator(world.subset, remove=[curie("gout")]),
        "update_subset": curator(world.subset),
        "delete_subset": curator(world.subset),
        "export_sheet": curator(queue="synonym"),
        "upload_sheet": curator(files=[("a.xlsx", world.workbook)], reviewer="a clinician"),
        "get_sheet": curator(world.sheet),
        "apply_sheet": curator(world.sheet),
        "get_dashboard": viewer(target=90),
        "list_activity": viewer(),
        "list_assignments": viewer(),
        "assign": admin(queue="term"),
        "unassign": admin(1),
        "set_guidelines": admin("synonym", text="Mind laterality."),
        "preview_reversion": admin(**period),
        "revert": admin(**period),
        "list_reversions": admin(),
        "restore_reverted": admin(world.reversion),
        "preview_withdrawal": admin(world.corpus),
        "withdraw": admin(world.corpus, withdrawn=True),
        "tag": curator(files=files, format="jsonl"),
        "cluster": curator(files=files),
        "get_studio": admin(),
        "connect_studio": admin(url="http://127.0.0.1", token="stand-in-token"),
        "list_studio_projects": admin(),
        "list_studio_accounts": admin(),
        "link_studio_account": admin(world.account.pk, user="curator"),
        "list_held_answers": admin(),
        "push_to_studio": admin(gold_set=gold),
        "pull_from_studio": admin(),
        "get_manifest": viewer(queries=json.dumps({"q": {"query": "gout"}})),
        "reconcile": viewer(queries=json.dumps({"q": {"query": "arthr"}})),
        "suggest_entity": viewer(prefix="go"),
        "suggest_type": viewer(prefix="dis"),
        "suggest_property": viewer(prefix="voc"),
        "propose_properties": viewer(type="concept"),
        "preview": viewer(id=curie("gout")),
        "get_me": viewer(),
        "change_password": viewer(old_password=PASSWORD, new_password=PASSWORD * 2),
        "list_tokens": viewer(),
        "create_token": viewer(name="new", password=PASSWORD),
        "revoke_token": viewer(token.pk),
        "list_people": admin(),
        "add_person": admin(username="new", role="viewer", password=PASSWORD),
        "set_access": admin(world.viewer.pk, role="annotator"),
        "make_reset_link": admin(world.viewer.pk),
        "list_invitations": admin(),
        "invite": admin(name="a colleague", role="curator"),
        "withdraw_invitation": admin(world.invitation.pk),
        "list_audit_log": admin(),
        "back_up": admin(),
        "disconnect_studio": admin(),  # last, since a rollback does not bring its file back
    }
