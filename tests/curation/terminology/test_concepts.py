"""Statuses, definitions, notes and parents, and what reruns may do to approved concepts."""

import pytest
from django.core.exceptions import PermissionDenied

from curation.synonyms import edits
from curation.terminology import editing
from curation.terminology.hierarchy import Hierarchy, cycles, tops
from kg.errors import UserError
from kg.views.filters import concept_url
from tests.curation.terminology.clinic import DRUG, GROUPS, asked, facts, publish, status, undo
from tests.graphs import answer, concept, concepts, groups, is_a_links, term

pytestmark = pytest.mark.usefixtures("graph")
SHUFFLED = [["gout", "arthritis"], ["podagra"], ["flu", "grippe", "mumps"]]


def approve(user, text):
    return editing.set_status(user, concept(text), "approved")


def test_a_rerun_leaves_an_approved_concept_whole_and_queues_what_it_would_change(curator):
    approve(curator, "gout")
    before = concept("gout")
    publish(SHUFFLED)
    assert groups() == [["arthritis"], ["flu", "grippe", "mumps"], ["gout", "podagra"]]
    assert (concept("podagra"), status("gout")) == (before, "approved")
    assert asked(band="joining") == [["arthritis", "gout"]]
    assert asked(band="leaving") == [["gout", "podagra"]]
    answer(curator, "gout", "same", "arthritis")
    answer(curator, "gout", "different", "podagra")
    assert concepts()[before] == ["arthritis", "gout"] and status("podagra") == "candidate"
    publish(SHUFFLED)
    assert asked(band__in=["joining", "leaving"]) == []


def test_an_approved_concept_keeps_terms_that_the_run_no_longer_finds(curator):
    approved = approve(curator, "flu")
    publish([["gout", "podagra"], ["flu"]])
    assert ["flu", "grippe"] in groups() and asked(band="leaving") == [["flu", "grippe"]]
    undo(curator, approved)
    assert groups() == [["flu"], ["gout", "podagra"]] and asked(band="leaving") == []


def test_a_merge_brings_the_whole_other_concept_and_no_later_arrivals(curator):
    approve(curator, "mumps")
    edits.merge(curator, concept("flu"), concept("mumps"))
    publish([["flu", "arthritis"], ["grippe"], ["mumps"]])
    assert groups() == [["arthritis"], ["flu", "grippe", "mumps"]] and status("flu") == "approved"


def test_what_was_said_stays_with_the_concept_whichever_terms_leave(curator):
    approved = approve(curator, "gout")
    editing.define(curator, concept("gout"), "Urate in joints.")
    moved = edits.move(curator, concept("gout"), [term("gout")], concept("flu"))
    assert ["flu", "gout", "grippe"] in groups()
    assert (status("podagra"), facts("podagra").definition) == ("approved", "Urate in joints.")
    assert (status("gout"), facts("gout").definition) == ("candidate", "")
    undo(curator, moved)
    edits.reject(curator, concept("gout"), [term("gout")])
    assert facts("podagra").definition == "Urate in joints."
    undo(curator, approved)
    assert status("podagra") == "candidate"


def test_a_new_status_replaces_the_old_one_and_undo_brings_that_back(curator, colleague, signed_in):
    approve(curator, "mumps")
    deprecated = editing.set_status(colleague, concept("mumps"), "deprecated", concept("flu"))
    page = signed_in(curator).get(concept_url(concept("mumps"))).text
    assert status("mumps") == "deprecated" and "replaced by" in page and ">flu<" in page
    with pytest.raises(UserError, match="not a deprecated one"):
        editing.set_status(curator, concept("flu"), "deprecated", concept("mumps"))
    undo(colleague, deprecated)
    assert status("mumps") == "approved"
    editing.set_status(curator, concept("mumps"), "candidate")
    publish(SHUFFLED)
    assert ["flu", "grippe", "mumps"] in groups()


def test_a_concept_made_by_hand_has_its_type_definition_and_notes_after_a_rerun(curator, signed_in):
    client, form = signed_in(curator), {"text": " zorbex ", "type_name": DRUG, "token": "t"}
    made = [client.post("/concepts/new/", form | {"definition": "A <drug>."}) for _ in range(2)]
    assert made[0].url == made[1].url == concept_url(concept("zorbex"))
    editing.add_note(curator, concept("zorbex"), "Ask pharmacy.")
    publish(GROUPS)
    page = client.get(made[0].url).text
    assert all(text in page for text in ("A &lt;drug&gt;.", "Ask pharmacy.", f'tag">{DRUG}'))
    refused = client.post("/concepts/new/", form | {"text": "Gout", "definition": "Kept."})
    assert "already a term" in refused.text and "Kept." in refused.text


def test_parents_are_set_and_removed_but_never_close_a_cycle(curator, colleague, signed_in):
    gout, arthritis, mumps = map(concept, ("gout", "arthritis", "mumps"))
    editing.set_parent(curator, gout, arthritis)
    editing.set_parent(curator, arthritis, mumps)
    with pytest.raises(UserError, match="lies under it"):
        editing.set_parent(curator, mumps, gout)
    top = signed_in(curator).get("/concepts/hierarchy/").context["nodes"]
    assert [(node["concept"].concept_id, node["children"]) for node in top] == [(mumps, 1)]
    with pytest.raises(PermissionDenied):
        editing.remove_parent(colleague, gout, arthritis)
    removed = editing.remove_parent(curator, gout, arthritis)
    assert is_a_links() == [(arthritis, mumps)]
    undo(curator, removed)
    assert len(is_a_links()) == 2


def test_a_cycle_that_a_merge_closed_can_still_be_browsed():
    tree = Hierarchy(links := [(1, 2), (2, 3), (3, 1), (4, 3), (6, 5)])
    assert cycles(links) == [tree.cycle_through(2)] == [[1, 2, 3]] and not tree.cycle_through(4)
    assert tops(links) == [1, 5] and sorted(tree.branch(1)) == [1, 2, 3, 4]
