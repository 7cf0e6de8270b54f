"""Whatever a page does, an operation does too."""

from django.urls import get_resolver

from tests.api.calls import operations

# Only a browser needs these.
BROWSER_ONLY = {"api_docs", "api_schema", "demo_sign_in", "first_admin", "sign_in", "sign_out"}
# By page, where the operation is not named as the page is.
COUNTERPARTS = {
    "charts": "get_census",
    "cleaning": "get_run",
    "comparison": "get_comparison",
    "concept": "get_concept",
    "concepts": "search_concepts",
    "decisions_used": "list_decisions_used",
    "disputes": "list_disputes",
    "document": "get_document",
    "dropped": "list_dropped",
    "gold_adjudicate": "list_span_disputes",
    "gold_agreement": "get_agreement",
    "gold_concepts": "search_concepts",
    "gold_delete": "delete_gold_set",
    "gold_disagreements": "list_disagreements",
    "gold_edit": "edit_rating",
    "gold_editor": "get_rating",
    "gold_finish": "finish_rating",
    "gold_freeze": "freeze",
    "gold_next": "next_passage",
    "gold_predict": "predict",
    "gold_reopen": "reopen_rating",
    "gold_rule": "rule_on_spans",
    "gold_sample": "sample_documents",
    "gold_set": "get_gold_set",
    "gold_sets": "list_gold_sets",
    "gold_settings": "change_gold_set",
    "gold_train": "train_tagger",
    "gold_undo_ruling": "undo_span_ruling",
    "gold_version": "get_gold_version",
    "history": "list_judgements",
    "home": "get_status",
    "import": "import_corpus",
    "is_a": "get_judgement_provenance",
    "job": "get_job",
    "label_studio": "get_studio",
    "label_studio_connect": "connect_studio",
    "label_studio_disconnect": "disconnect_studio",
    "label_studio_link": "link_studio_account",
    "label_studio_pull": "pull_from_studio",
    "label_studio_push": "push_to_studio",
    "model": "get_model",
    "models": "list_models",
    "neighbourhood": "deal_neighbours",
    "new_gold_set": "create_gold_set",
    "people": "list_people",
    "quality": "get_quality",
    "queue": "deal",
    "release": "get_release",
    "release_file": "download_release_file",
    "releases": "list_releases",
    "restore": "restore_term",
    "resume_run": "resume",
    "retrain": "start_run",
    "review": "deal",
    "run": "get_run",
    "runs": "list_runs",
    "source": "get_source",
    "sources": "list_sources",
    "sssom": "import_sssom",
    "term": "get_term",
    "tokens": "list_tokens",
    "tools": "list_jobs",
    "training_data": "list_training_data",
    "types": "list_types",
    "undo": "undo_judgement",
    "versions": "get_versions",
}


def test_every_page_has_a_counterpart_in_the_api():
    pages = {name for name in get_resolver().reverse_dict if isinstance(name, str)} - BROWSER_ONLY
    assert {page for page in pages if COUNTERPARTS.get(page, page) not in operations()} == set()
    assert COUNTERPARTS.keys() <= pages
