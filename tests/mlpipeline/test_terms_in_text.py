import pytest

from kg.text.dictionary import Dictionary
from kg.text.sentences import split_sentences
from kg.text.spans import Span
from kg.types.scheme import Scheme
from mlpipeline.ner.abbreviations import find_definitions
from mlpipeline.ner.cleaning import NameShapes, seed_fault
from mlpipeline.ner.linking import Identity, link_mentions
from mlpipeline.ner.seeds import Entry, seeds_from
from mlpipeline.synonyms.certain import Term, certain_groups


def matched(terms, text):
    return [text[start:end] for start, end, _ in Dictionary(terms).match(text)]


def definitions(text):
    return list(find_definitions(text, Span(0, len(text))))


def test_matching_takes_the_longest_whole_words_from_the_left():
    terms = ["renal", "acute renal", "renal failure", "failure", "rat"]
    assert matched(terms, "Acute renal failure; adrenal ratio") == ["Acute renal", "failure"]


def test_offsets_survive_emoji_dotted_capitals_and_runs_of_space():
    text = "😀 İİ 𠮷  renal \r\n failure, ＩＬ－２"
    assert matched(["renal failure", "IL-2"], text) == ["renal \r\n failure", "ＩＬ－２"]


def test_an_acronym_does_not_match_the_word():
    assert matched(["WAS", "cat"], "WAS was seen. Cat and CAT.") == ["WAS", "Cat"]


def test_chinese_needs_no_spaces():
    assert matched(["乳腺癌", "BRCA1"], "与乳腺癌相关的BRCA1基因和BRCA12") == ["乳腺癌", "BRCA1"]


def test_sentences_keep_their_offsets_and_a_title_ends_one():
    text = "A 😀 title E. coli grew.\r\n It died."
    found = [text[start:end] for start, end, _ in split_sentences(text, "en", 9)]
    assert found == ["A 😀 title", "E. coli grew.", "It died."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("after acute myocardial infarction (MI) in men", [("MI", "myocardial infarction")]),
        ("with 5-fluorouracil (5-FU; 20 mg)", [("5-FU", "5-fluorouracil")]),
        ("rose in all patients (n = 4) and rats (male)", []),
        ("had spontaneous recurrent seizures (SRS)", [("SRS", "spontaneous recurrent seizures")]),
        ("of iridium (III), vanadium (IV) and arsenic (As)", []),
        ("treated with aspirin (XYZ)", []),
    ],
)
def test_abbreviations_are_found_with_their_long_forms(text, expected):
    found = [tuple(text[s.start : s.end] for s in pair) for pair in definitions(text)]
    assert found == expected


def test_one_abbreviation_with_two_meanings_is_two_terms():
    codes = {
        "multiple sclerosis": {"": frozenset({"D1"})},
        "mitral stenosis": {"": frozenset({"D2"})},
    }
    senses = []
    for name in codes:
        text = f"In {name} (MS), MS is chronic."
        matches = list(Dictionary(codes).match(text))
        senses.append([m.term for m in link_mentions(text, matches, codes, definitions(text))][1:])
    assert senses == [
        [Identity("MS", "multiple sclerosis")] * 2,
        [Identity("MS", "mitral stenosis")] * 2,
    ]


def test_a_name_with_two_ids_in_one_vocabulary_has_two_senses():
    entries = [Entry("a", "1", "cold", "T"), Entry("a", "2", "Cold", "T")]
    entries += [Entry("a", "3", "gout", "T"), Entry("b", "9", "gout", "T")]
    found = [(seed.key, seed.sense) for seed in seeds_from(entries, Scheme())]
    assert found == [("cold", "a:1"), ("cold", "a:2"), ("gout", "")]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("heparin", ""),
        ("12.5", "no letters"),
        ("gout (acute", "unmatched bracket"),
        ("will", "common word"),
        ("As", "common word"),
        ("Ca", "acronym"),
    ],
)
def test_seed_cleaning(text, fault):
    assert seed_fault(text) == fault


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("loss of vision", ""),
        ("of vision", "not one noun phrase"),
        ("carcinoma of", "not one noun phrase"),
        ("nausea and vomiting", "not one noun phrase"),
        ("acute ventricular", "does not end in a noun"),
        ("heparin-", "punctuation"),
        ("acid", "only part of names"),
    ],
)
def test_a_discovered_term_must_look_like_a_name(text, fault):
    assert NameShapes(["folic acid"]).fault(text) == fault


def test_a_redefined_abbreviation_takes_its_nearest_meaning():
    text = "CP works. Give cisplatin (CP), then CP. Add cyclophosphamide (CP), then CP."
    matches = list(Dictionary(["cisplatin", "cyclophosphamide"]).match(text))
    found = link_mentions(text, matches, {}, definitions(text))
    assert [m.term.sense[:2] for m in found if m.long_form] == ["ci"] * 3 + ["cy"] * 2


@pytest.mark.parametrize(
    ("gene", "disease", "types", "groups"),
    [
        ("CP", "CP", ("T", "T"), 2),
        ("FAD1", "FAD-1", ("T", "T"), 2),
        ("huntingtin", "huntingtin", ("Gene", "Disease"), 2),
        ("hypertension", "Hypertension", ("Sign, Symptom or Finding", "Disease"), 1),
    ],
)
def test_only_a_full_name_of_one_kind_joins_two_vocabularies_concepts(gene, disease, types, groups):
    entries = [Entry("a", "1", name, types[0]) for name in ("first name", gene)]
    entries += [Entry("b", "1", name, types[1]) for name in ("second name", disease)]
    terms = [Term(seed.text, seed.sense, seed.codes) for seed in seeds_from(entries, Scheme())]
    assert len(certain_groups(terms).groups()) == groups
