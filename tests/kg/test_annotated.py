import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.annotated.raters import with_raters
from kg.annotated.reading import read_annotated
from kg.annotated.records import LOOSE_RELATIONS, Annotated, Losses
from kg.annotated.writing import FORMATS, write_annotated
from kg.errors import BadFile
from kg.readers.texts import Text
from kg.text.spans import Mark

WORDS = [
    "BRCA1",
    "基因",
    "😀",
    "𠮷",
    "IL-6",
    "<b>",
    "&amp;",
    '"',
    "#",
    "a|b",
    " ",
    " ",
    "\r\n",
    "。",
]


@st.composite
def records(draw):
    pieces = draw(
        st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=4), min_size=1, max_size=6)
    )
    text, marks = "起", []
    for piece in map("".join, pieces):
        if piece.strip() == piece and draw(st.booleans()):
            marks.append(
                Mark(len(text), len(text + piece), draw(st.sampled_from(["gene", "疾病"])))
            )
        text += piece
    return Annotated(Text("doc", text + "止"), marks)


def round_trip(record, file_format):
    with tempfile.TemporaryDirectory() as folder:
        path, losses = Path(folder) / f"out{FORMATS[file_format].suffix}", Losses()
        write_annotated(path, [record], file_format, losses)
        [found] = read_annotated([path], Losses(), "yedda" if file_format == "yedda" else "")
        return found, dict(+losses)


def marked_words(record):
    return [(record.text[m.start : m.end], m.label) for m in sorted(record.marks)]


def read(path, **options):
    losses = Losses()
    return [marked_words(record) for record in read_annotated([path], losses, **options)], dict(
        +losses
    )


@pytest.mark.parametrize("file_format", FORMATS)
@settings(derandomize=True, max_examples=40, deadline=None)
@given(records())
def test_every_format_gives_back_its_spans(file_format, record):
    found, _ = round_trip(record, file_format)
    if file_format in ("conll", "pubtator", "yedda"):  # These do not keep white space as it is.
        squeezed = [[("".join(w.split()), x) for w, x in marked_words(r)] for r in (found, record)]
        assert squeezed[0] == squeezed[1] and "".join(found.text.split()) == "".join(
            record.text.split()
        )
    else:
        assert (found.text, [m.span for m in found.marks]) == (
            record.text,
            [m.span for m in record.marks],
        )


@pytest.mark.parametrize(
    ("file_format", "lost"),
    [
        ("bioc-xml", []),
        ("bioc-json", []),
        ("brat", ["document dates", "notes that"]),
        ("jsonl", ["comments", "document dates", "links to", "notes that"]),
        ("yedda", ["comments", "document dates", "links to", "notes that", "spans that overlap"]),
    ],
)
def test_what_a_format_cannot_hold_is_counted(file_format, lost):
    marks = [Mark(0, 10, "gene", "tagger", "TL:0000001", "why?"), Mark(6, 15, "protein")]
    record = Annotated(Text("doc", "BRCA1 gene test"), marks, date="2020-01-02")
    found, losses = round_trip(record, file_format)
    assert all(map(str.startswith, sorted(losses), lost, strict=True))
    assert lost or found._replace(file=None) == record


def test_chinese_is_written_a_character_a_line(tmp_path):
    record = Annotated(Text("d", "p53基因突变"), [Mark(0, 5, "gene")])
    write_annotated(tmp_path / "a", [record], "conll", Losses())
    assert (tmp_path / "a").read_text().split("\n")[2:8] == [
        "p\tB-gene",
        *(f"{c}\tI-gene" for c in "53基因"),
        "突\tO",
    ]


@pytest.mark.parametrize(
    "tags",
    [
        "B-d I-d I-d O B-g B-g",
        "B-d I-d E-d O S-g S-g",
        "B-d M-d E-d O S-g S-g",
        "I-d I-d I-d O I-g B-g",
    ],
)
@pytest.mark.parametrize(("gap", "ending"), [(" ", "\n"), ("\tNN\t", "\r\n")])
def test_conll_schemes_mean_the_same(tags, gap, ending, write):
    lines = [
        f"{token}{gap}{tag}{ending}" for token, tag in zip("乳腺癌与AB", tags.split(), strict=True)
    ]
    assert read(write("a.txt", "".join(lines))) == ([[("乳腺癌", "d"), ("A", "g"), ("B", "g")]], {})


def test_offsets_counted_in_utf16_are_converted(write):
    value = {"start": 3, "end": 8, "text": "BRCA1", "labels": ["gene"]}
    task = {
        "data": {"text": "😀 BRCA1 x"},
        "annotations": [{"result": [{"type": "labels", "value": value}]}],
    }
    assert read(write("a.json", json.dumps([task])))[0] == [[("BRCA1", "gene")]]
    rows = "#FORMAT=WebAnno TSV 3.3\n#T_SP=x|value\n\n#Text=😀 BRCA1\n"
    rows += "1-1\t0-2\t😀\t_\n1-2\t3-8\tBRCA1\tgene\n"
    assert read(write("a.tsv", rows))[0] == [[("BRCA1", "gene")]]


def test_brat_survives_rewritten_line_ends_and_counts_what_is_no_span(write):
    write("a.txt", "one\r\nleft and right lung")
    ann = "T1\tx 13 23\tright lung\r\nT2\tx 4 8;19 23\tleft lung\r\nR1\tr Arg1:T1 Arg2:T2\r\n"
    assert read(write("a.ann", ann)) == (
        [[("right lung", "x")]],
        {"discontinuous spans": 1, LOOSE_RELATIONS: 1},
    )


def test_yedda_nests_and_its_suggestions_are_not_annotations(write):
    path = write("a.ann", "[@抗[@HER2#p*]抗体#p*]治疗[$胃癌#d*]")
    assert read(path) == (
        [[("抗HER2抗体", "p"), ("HER2", "p")]],
        {"suggestions that nobody accepted": 1},
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.bio", "a O\nb B-x\nc\nd O\n", "line 3: expected a token"),
        (
            "a.txt",
            "1|t|Gout\n1|a|x\n1\t0\t3\tGout\tD\t-1\n",
            "line 3: the text at 0-3 is 'Gou', not 'Gout'",
        ),
        ("a.jsonl", '{"text": "abc", "label": [[2, 1, "x"]]}', "empty or outside"),
        ("a.jsonl", '{"text": "abc", "label": [[0, 1.5, "x"]]}', "expected a start, an end"),
        ("a.json", '[{"data": {"text": "a"}, "annotations": [{}]}]', "task 1 is not"),
        ("a.ann", "[@open\n", "never closed"),
        ("a.ann", "T1\tx 0 1\ta\n", "a.txt must be beside it"),
        ("a.xml", "<collection><document>", "not well-formed"),
        ("a.txt", "Only prose.", "cannot tell its format"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(name, content, message, write):
    with pytest.raises(BadFile) as raised:
        read(write(name, content))
    assert message in str(raised.value) and str(raised.value).startswith(name)


@pytest.mark.parametrize(
    ("names", "raters", "sample"),
    [
        (
            "yedda/UserA.ann yedda/UserB.ann",
            {"UserA", "UserB"},
            ("债券 市场 收益率", "Fin-Concept"),
        ),
        ("doccano/bsner_admin.jsonl", {""}, ("Tutume", "LOC")),
        ("doccano/relation_example.jsonl", {""}, ("Larry Page", "PERSON")),
        ("label_studio/export_sample.json", {"", "user-2", "user-3"}, ("S-腺巧蛋氨酸", "protein")),
        ("webanno/test_input_v3.3.tsv", {""}, ("Bernhard", "per-mentioned")),
        ("webanno/inception_stacked_subtoken.tsv", {""}, ("aaa bbbbbb ccc", "9a")),
    ],
)
def test_other_tools_real_files(names, raters, sample, public_data):
    found = read_annotated([public_data / "formats" / name for name in names.split()], Losses())
    assert {record.rater for record in with_raters(found)} == raters
    assert sample in [pair for record in found if record.marks for pair in marked_words(record)]


def test_bc5cdr_is_the_same_in_bioc_and_pubtator(public_data):
    losses = Losses()
    bioc = read_annotated([public_data / "bc5cdr/CDR_TestSet.BioC.xml"], losses)
    pubtator = read_annotated([public_data / "bc5cdr/CDR_TestSet.PubTator.txt"], Losses())
    assert losses["discontinuous spans"] == 37 and len(bioc) == 500
    for ours, theirs in zip(bioc, pubtator, strict=True):
        assert ours.document == theirs.document
        assert {m.span for m in ours.marks} >= {m.span for m in theirs.marks}


@pytest.mark.parametrize(
    ("files", "raters"),
    [
        ({"d0": "same", "d1": "same", "d2": "two", "d3": "three"}, {""}),
        ({"train/a": "same", "test/a": "same", "test/b": "two"}, {""}),
        ({"x/1/a": "one", "x/2/b": "two", "y/1/a": "one", "y/2/b": "two"}, {"x", "y"}),
        ({"x/a": "same", "y/a": "same", **{f"x/{n}": f"text {n}" for n in range(30)}}, {"x", "y"}),
    ],
)
def test_raters_are_told_from_copies_but_not_from_chance_repeats(files, raters, write, tmp_path):
    for name, text in files.items():
        write(f"in/{name}.txt", text), write(f"in/{name}.ann", "")
    assert {r.rater for r in with_raters(read_annotated([tmp_path / "in"], Losses()))} == raters


def test_an_inception_export_gives_documents_raters_and_links(write, tmp_path):
    for document, rater in ((1, "x"), (1, "y"), (2, "x"), (3, "x")):
        rows = f"#FORMAT=WebAnno TSV 3.3\n#T_SP=NE|identifier|value\n\n#Text=gout {document}\n"
        write(f"in/doc{document}.txt/{rater}.tsv", rows + "1-1\t0-4\tgout\tD:1\tdisease\n")
    found = with_raters(read_annotated([tmp_path / "in"], Losses()))
    assert [f"{r.document.identifier} {r.rater}" for r in found] == [
        "doc1 x",
        "doc1 y",
        "doc2 x",
        "doc3 x",
    ]
    assert found[0].marks == [Mark(0, 4, "disease", concept="D:1")]


def test_doccanos_users_units_and_unknown_lists(write):
    spans = [{"start_offset": 3, "end_offset": 8, "label": "g", "user": user} for user in (1, 2)]
    path = write("a.jsonl", json.dumps({"text": "😀 BRCA1 gene", "annotations": spans, "ents": []}))
    assert read(path) == ([[("BRCA1", "g")]] * 2, {"lists under the key 'ents'": 1})


def test_a_comment_or_a_number_does_not_upset_conll_by_character(write):
    lines = ["# text = Hepatitis B", "10 O", "p B-g", "R I-g", "基 I-g", "因 I-g"]
    assert read(write("a.bio", "\n".join(lines)))[0] == [[("pR基因", "g")]]
