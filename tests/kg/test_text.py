import pytest

from kg.text.contrasts import contrast
from kg.text.keys import bag_key, language_of, term_key, variant_key
from kg.text.spans import Counts, Span, count_spans


@pytest.mark.parametrize(
    ("a", "b"), [("Renal  Failure", "renal failure"), ("ＩＬ－２", "IL-2"), ("Crohn’s", "crohn's")]
)
def test_spellings_of_one_term_share_a_key(a, b):
    assert term_key(a) == term_key(b)


@pytest.mark.parametrize(("a", "b"), [("CAT", "cat"), ("WAS", "was"), ("Co", "CO")])
def test_case_that_carries_meaning_is_kept(a, b):
    assert term_key(a) != term_key(b) and variant_key(a) != variant_key(b)


def test_variants_differ_in_plural_and_punctuation_but_not_in_sign_or_order():
    assert variant_key("T-cell lymphomas") == variant_key("T cell lymphoma")
    assert variant_key("oesophageal haemorrhages") == variant_key("esophageal hemorrhage")
    assert variant_key("generalised tumour oedema") == variant_key("generalized tumor edema")
    assert variant_key("CD4+ cells") != variant_key("CD4- cells")
    assert variant_key("(+)-nicotine") != variant_key("(-)-nicotine")
    assert variant_key("blood group") != variant_key("group blood")
    assert bag_key("Injuries, Abdominal") == bag_key("abdominal injury")


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        ("type 1 diabetes", "type 2 diabetes", "number or letter"),
        ("hepatitis B", "hepatitis", "number or letter"),
        ("interferon alpha", "interferon β", "Greek letter"),
        ("left heart failure", "right heart failure", "laterality"),
        ("hyperkalemia", "hypokalemia", "hyper/hypo"),
        ("non-Hodgkin lymphoma", "Hodgkin lymphoma", "negation"),
        ("unstable angina", "stable angina", "negation"),
        ("TNFα", "TNFbeta", "Greek letter"),
        ("MPS IIIA", "MPS IIIB", "number or letter"),
        ("collagen type XVII", "collagen type XVIII", "number or letter"),
        ("left-to-right shunt", "right-to-left shunt", "the order of their numbers or sides"),
        ("pseudohypoparathyroidism", "pseudohyperparathyroidism", "hyper/hypo"),
        ("HER2 positive", "HER2 negative", "negation"),
        ("TNFα", "TNF-alpha", ""),
        ("mucopolysaccharidosis IIIA", "mucopolysaccharidosis type 3a", ""),
        ("diabetes type II", "type 2 diabetes", ""),
        ("interferon-γ", "gamma interferon", ""),
        ("short 5th finger", "short little finger", ""),
        ("renal failure", "kidney failure", ""),
    ],
)
def test_contrasts_keep_terms_apart_in_either_order(a, b, reason):
    assert contrast(a, b) == contrast(b, a) == reason


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("AChE inhibitor", "ACh inhibitor"),
        ("AARS2", "AAR2"),
        ("CO poisoning", "Co poisoning"),
        ("AIDS patients", "aid patients"),
        ("p53+/- mice", "p53+ mice"),
        ("≥ 3 seizures", "≤ 3 seizures"),
        ("N,N'-dimethylurea", "N,N-dimethylurea"),
    ],
)
def test_symbols_and_signs_keep_terms_apart(a, b):
    assert variant_key(a) != variant_key(b) and contrast(a, b)
    assert variant_key(f"{a} of NSAIDs") == variant_key(f"{a} of NSAID")


def test_code_mixed_text_is_chinese():
    assert (language_of("BRCA1基因"), language_of("BRCA1 gene")) == ("zh", "en")


def test_unannotated_documents_add_no_false_positives():
    predicted = {"a": [Span(0, 7), Span(8, 9)], "b": [Span(3, 9)]}
    assert count_spans(predicted, {"a": [Span(0, 7)], "c": [Span(1, 2)]}) == Counts(1, 1, 1)
