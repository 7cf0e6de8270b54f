"""A small model-written corpus and vocabulary, and a model small enough to train on them."""

import itertools
import json
import re
import string

DISEASES = {
    "D1": ["renal failure", "kidney failure"],
    "D2": ["myocardial infarction", "heart attack"],
    "D3": ["hypertension", "high blood pressure"],
    "D4": ["hypotension", "low blood pressure"],
    "D5": ["seizure", "convulsion"],
    "D6": ["liver failure", "hepatic failure"],
    "D7": ["acute renal failure"],
    "D8": ["chronic renal failure"],
    "D9": ["heart failure", "cardiac failure"],
}
DRUGS = {"C1": ["aspirin"], "C2": ["heparin"], "C3": ["lithium"], "C4": ["morphine"]}
FRAMES = [
    "Patients given {drug} developed {disease} within a week.",
    "We saw {disease} in two women after {drug} was stopped.",
    "The risk of {disease} rose with each dose of {drug}.",
]


def vocabulary():
    rows = [
        f"{code}\t{name}\t{type_}\n"
        for type_, concepts in (("Disease or Syndrome", DISEASES), ("Chemical or Drug", DRUGS))
        for code, names in concepts.items()
        for name in names
    ]
    return "id\tterm\ttype\n" + "".join(rows)


def corpus():
    names = [itertools.chain(*concepts.values()) for concepts in (DISEASES, DRUGS)]
    texts = [
        FRAMES[number % len(FRAMES)].format(disease=disease, drug=drug)
        for number, (disease, drug) in enumerate(itertools.product(*names))
    ]
    texts.append("Seizures followed myocardial infarction (MI). The MI was mild.")
    return "".join(
        json.dumps({"id": f"doc{n}", "text": text}) + "\n" for n, text in enumerate(texts)
    )


def build_tiny_model(folder):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = string.ascii_lowercase + string.digits
    words = re.findall(r"[a-z]{2,}", (vocabulary() + corpus()).lower())
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *string.punctuation]
    pieces += [f"##{letter}" for letter in letters] + sorted(set(words))
    BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)


def pubmed_xml(titles, deleted=()):
    """`titles` are by PMID."""
    articles = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>"
        f"<ArticleTitle>{title}</ArticleTitle></Article></MedlineCitation></PubmedArticle>\n"
        for pmid, title in titles.items()
    )
    gone = "".join(f"<DeleteCitation><PMID>{pmid}</PMID></DeleteCitation>" for pmid in deleted)
    return f'<?xml version="1.0"?>\n<PubmedArticleSet>\n{articles}{gone}</PubmedArticleSet>\n'
