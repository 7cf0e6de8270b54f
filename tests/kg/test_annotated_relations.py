import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.annotated import label_studio
from kg.annotated.reading import read_annotated
from kg.annotated.records import LOOSE_RELATIONS, Annotated, Losses
from kg.annotated.relations import Relation, align, normalised
from kg.annotated.writing import write_annotated
from kg.readers.texts import Text
from kg.readers.unpacking import read_all
from kg.text.spans import MATCHINGS, Mark, Span
from tests.kg.test_annotated import round_trip

MARKS = [Mark(2, 9, "drug", concept="M:1"), Mark(16, 20, "ill", concept="M:2"), Mark(22, 26, "ill")]
DRUG, GOUT, PAIN = (mark.span for mark in MARKS)
TREATS, CAUSES = Relation(DRUG, GOUT, "treats"), Relation(PAIN, GOUT, "由于")
MUTUAL, OVERALL = Relation(DRUG, PAIN, "with", True), Relation("M:2", "c|DEL|1", "Bind")
EVERY = [TREATS, CAUSES, MUTUAL, OVERALL]
RECORD = Annotated(Text("d", "😀 Aspirin eases gout, pain."), MARKS, relations=EVERY)
DIRECTED = [TREATS, CAUSES, MUTUAL._replace(is_symmetric=False)]
CONCEPTS = {"relations between concepts": 1}


@pytest.mark.parametrize(
    ("file_format", "kept", "lost"),
    [
        ("jsonl", EVERY, {}),
        ("bioc-xml", EVERY, {}),
        ("bioc-json", EVERY, {}),
        ("label-studio", EVERY[:3], CONCEPTS),
        ("brat", DIRECTED, CONCEPTS),
        ("doccano", DIRECTED, CONCEPTS | {"notes that a relation is symmetric": 1}),
        (
            "pubtator",
            [Relation("M:1", "M:2", "treats"), OVERALL],
            {
                "notes that a relation is symmetric": 1,
                "relations between spans that have no concept": 2,
                "relations between spans, written between their concepts": 1,
            },
        ),
        ("conll", [], {"relations": 4}),
        ("yedda", [], {"relations": 4}),
    ],
)
def test_each_format_keeps_relations_or_counts_them(file_format, kept, lost):
    found, losses = round_trip(RECORD, file_format)
    assert set(found.relations) == set(kept)
    assert {what: n for what, n in losses.items() if "relation" in what} == lost


def test_brat_is_told_its_relations(tmp_path):
    write_annotated(tmp_path, [RECORD], "brat", Losses())
    rule = "with\tArg1:<ENTITY>, Arg2:<ENTITY>, <REL-TYPE>:symmetric\n"
    assert rule in (tmp_path / "annotation.conf").read_text()


def relations_in(path):
    losses = Losses()
    return [set(record.relations) for record in read_annotated([path], losses)], dict(+losses)


def test_brat_arguments_in_any_order_equivalences_and_loose_ends(write):
    write("a.txt", "a b c")
    spans = "".join(f"T{n}\tx {2 * n} {2 * n + 1}\t{word}\n" for n, word in enumerate("abc"))
    links = "R1\tr Arg2:T0 Arg1:T1\t\n*\tsame T0 T2\nR2\tr Arg1:T0 Arg2:E9\nR3\tr Arg1:T0 Arg2:T0\n"
    a, b, c = (Span(n, n + 1, "x") for n in (0, 2, 4))
    expected = {Relation(b, a, "r"), Relation(a, c, "same", True)}
    assert relations_in(write("a.ann", links + spans)) == ([expected], {LOOSE_RELATIONS: 2})


def test_label_studio_arrows_point_either_way_and_may_lack_a_label(write):
    regions = [
        {"id": name, "type": "labels", "value": {"start": n, "end": n + 1, "labels": ["x"]}}
        for n, name in enumerate("ab")
    ]
    arrow = {"type": "relation", "from_id": "a", "to_id": "b", "direction": "left"}
    task = {"data": {"text": "ab"}, "annotations": [{"result": [arrow, *regions]}]}
    path, losses = write("a.json", json.dumps([task])), Losses()
    assert relations_in(path) == ([{Relation(Span(1, 2, "x"), Span(0, 1, "x"), "related")}], {})
    [only_spans] = read_all([path], lambda file: label_studio.read(file, losses))
    assert (only_spans.relations, losses["relations"]) == ((), 1)


def test_malformed_relations_in_jsonl_are_counted(write):
    rows = [7, {}, {"head": 0, "tail": 5}, {"head_concept": 1}, {"head": [], "tail": 0}]
    line = {"text": "ab", "spans": [{"start": 0, "end": 1, "label": "x"}], "relations": rows}
    assert relations_in(write("a.jsonl", json.dumps(line))) == ([set()], {LOOSE_RELATIONS: 5})


def test_published_relations_are_all_read(public_data):
    pubtator, _ = relations_in(public_data / "bc5cdr/CDR_TestSet.PubTator.txt")
    assert sum(map(len, pubtator)) == 1066
    assert relations_in(public_data / "bc5cdr/CDR_TestSet.BioC.xml")[0] == pubtator
    biored, losses = relations_in(public_data / "biored/Dev.PubTator")
    assert sum(map(len, biored)) == losses["notes on relations"] > 1000
    doccano, losses = relations_in(public_data / "formats/doccano/relation_example.jsonl")
    assert all(doccano) and LOOSE_RELATIONS not in losses


ends = st.builds(
    lambda a, n, x: Span(a, a + n, x), st.integers(0, 4), st.integers(1, 2), st.sampled_from("xy")
)
relations = st.lists(st.builds(Relation, ends, ends, st.sampled_from("rs")), max_size=6).map(
    lambda found: normalised(found, {"s"})
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(relations, relations, st.sampled_from([*MATCHINGS, "any"]))
def test_aligning_uses_each_relation_once_and_favours_no_side(first, second, matching):
    pairs = align(first, second, matching)
    assert sorted(a for a, _ in pairs if a) == sorted(first)
    assert sorted(b for _, b in pairs if b) == sorted(second)
    assert {(b, a) for a, b in pairs} == set(align(second, first, matching))
