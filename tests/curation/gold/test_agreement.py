import csv
import html
import io
import json
import random
import re

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from curation.gold import agreement, handout
from curation.gold.comparison import Shared
from kg.annotated.reading import read_annotated
from kg.annotated.records import Losses, without_overlaps
from kg.text.spans import MATCHINGS, Mark, Span, align, count_spans
from tests.gold_sets import change, make_set, mark, rate

FIRST = [Span(0, 4, "gene"), Span(5, 9, "gene"), Span(10, 14, "gene"), Span(20, 24, "disease")]
SECOND = [Span(0, 4, "gene"), Span(5, 8, "gene"), Span(10, 14, "protein")]
spans = st.lists(
    st.builds(
        lambda a, n, x: Span(a, a + n, x),
        st.integers(0, 20),
        st.integers(1, 5),
        st.sampled_from("ab"),
    ),
    unique=True,
    max_size=8,
)


def command(capsys, *arguments):
    capsys.readouterr()
    call_command(*arguments, "--json")
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("matching", "micro", "macro"),
    [
        ("strict", 2 / 7, 2 / 5 / 3),
        ("overlap", 4 / 7, 4 / 5 / 3),
        ("boundary", 4 / 7, (3 / 5 + 1) / 3),
    ],
)
def test_each_matching_by_hand(matching, micro, macro):
    report = agreement.report([Shared(("a", "b"), 1, FIRST, SECOND)], [], matching)
    assert (report.micro.f1, report.macro.f1) == pytest.approx((micro, macro), abs=1e-4)
    assert report.confusion == {("gene", "gene"): 2, ("gene", "protein"): 1, ("disease", ""): 1}


@settings(derandomize=True, max_examples=200, deadline=None)
@given(spans, spans, st.sampled_from(list(MATCHINGS)))
def test_aligning_uses_each_span_once_and_favours_no_side(first, second, matching):
    pairs = align(first, second, matching)
    assert sorted(a for a, _ in pairs if a) == sorted(first)
    assert sorted(b for _, b in pairs if b) == sorted(second)
    assert {(b, a) for a, b in pairs} == set(align(second, first, matching))


def test_the_interval_holds_the_figure_and_narrows_with_more_documents():
    def figure(count):
        shared = [Shared(("a", "b"), n, FIRST, FIRST if n % 2 else SECOND) for n in range(count)]
        return agreement.report(shared, [], "strict").micro

    few, many = figure(10), figure(200)
    assert few.low < many.low < many.f1 == few.f1 < many.high < few.high


def test_documents_without_any_span_have_no_figure():
    report = agreement.report([Shared(("a", "b"), 1, [], [])], ["gene"], "strict")
    assert report.micro.f1 is None and report.documents[1].f1 is None


def test_only_what_both_finished_counts_and_every_figure_leads_somewhere(
    admin, curator, colleague, signed_in, capsys
):
    gold_set = make_set(
        admin, [curator, colleague], [f"=BRCA1 <b>and</b> BRCA2 {n}" for n in range(3)]
    )
    with pytest.raises(CommandError, match="two finished raters"):
        call_command("agreement", "set")
    for _ in range(3):
        rate(curator, gold_set, (1, 6), (18, 23))
    rate(colleague, gold_set, (1, 6))
    change(handout.next_rating(colleague, gold_set), add=[mark(7, 10)])
    assert command(capsys, "agreement", "set")["f1"] == pytest.approx(2 / 3, abs=1e-4)
    client, url = signed_in(admin), f"/gold/{gold_set.pk}/agreement/"
    links = set(re.findall(r'href="([^"]*disagreements[^"]*)"', client.get(url).text))
    pages = {link: client.get(html.unescape(link)).text for link in links}
    assert len(links) == 6 and not any("<b>and" in page for page in pages.values())
    empty = [link for link, page in pages.items() if '"gene">BRCA2</mark>' not in page]
    assert [link.partition("&")[2] for link in empty] == ["amp;cell=gene&amp;cell=gene"]
    rows = list(csv.DictReader(io.StringIO(client.get(f"{url}?csv").content.decode("utf-8-sig"))))
    assert {(row["matching"], row["f1"]) for row in rows if row["scope"] == "micro"} == {
        (m, "0.6667") for m in MATCHINGS
    }


@pytest.mark.django_db
def test_brats_example_project_gives_its_published_agreement(public_data, capsys):
    imported = command(
        capsys, "import_gold", public_data / "formats/brat/example-project", "--name=x"
    )
    assert (imported["documents"], imported["annotators"]) == (7, ["Lisa", "Maria", "Max", "Peter"])
    report = command(capsys, "agreement", "x")
    assert report["f1"] == pytest.approx(0.890, abs=0.0005)
    assert report["labels"] == pytest.approx(
        {"LOC": 0.819, "MISC": 0.840, "ORG": 0.906, "PER": 0.938}, abs=0.0005
    )


@pytest.mark.once
def test_strict_scores_equal_seqevals_on_bc5cdr(public_data):
    from seqeval.metrics import classification_report
    from seqeval.scheme import IOB2

    draw = random.Random(0)

    def spoiled(marks):
        kept = [m for m in marks if draw.random() > 0.1]
        return [
            m._replace(label="Disease")
            if draw.random() < 0.1
            else Mark(m.start, m.end - (draw.random() < 0.1 and m.end - m.start > 3), m.label)
            for m in kept
        ]

    path = public_data / "bc5cdr/CDR_TestSet.PubTator.txt"
    gold, predicted, tags = {}, {}, ([], [])
    for n, record in enumerate(read_annotated([path], Losses())):
        marks = without_overlaps(record.marks, Losses())
        for side, own, sequences in ((gold, marks, tags[0]), (predicted, spoiled(marks), tags[1])):
            side[n], sequence = [m.span for m in own], ["O"] * len(record.text)
            for start, end, label in side[n]:
                sequence[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
            sequences.append(sequence)
    theirs = classification_report(*tags, mode="strict", scheme=IOB2, output_dict=True)
    for name, label in (("micro avg", None), ("Chemical", "Chemical"), ("Disease", "Disease")):
        ours = count_spans(predicted, gold, label)
        assert 0.5 < ours.f1 < 0.95
        assert [ours.precision, ours.recall, ours.f1] == pytest.approx(
            list(theirs[name].values())[:3]
        )
