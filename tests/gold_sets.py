"""Gold sets made the way people make them, from short texts."""

import json
import secrets
import tempfile
from pathlib import Path

from curation.gold import editing, handout, labels, sets
from curation.models import GoldSet
from kg import jobs
from kg.importing import create_import
from kg.models import Source


def make_set(lead, annotators, texts, name="set", **settings):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "texts.jsonl"
        rows = (json.dumps({"id": f"d{n}", "text": text}) for n, text in enumerate(texts))
        path.write_text("\n".join(rows))
        jobs.execute(create_import("corpus", name, [str(path)]))
    settings = {"raters_per_document": 2} | settings
    gold_set = GoldSet(name=name, labels=labels.preset_labels("gene-protein-disease"), **settings)
    sets.save(lead, gold_set, annotators)
    sets.sample(lead, gold_set, Source.objects.get(name=name), len(texts), seed=0)
    return gold_set


def text_of(rating):
    return rating.passage.gold_document.document.text


def change(rating, **changes):
    changes = editing.Changes(**{"token": secrets.token_hex(8)} | changes)
    return editing.edit(rating.rater.user, rating.key, changes)


def mark(start, end, label="gene", comment=""):
    return start, end, label, "hand", "", comment


def rate(user, gold_set, *marks):
    """Take the next passage, mark it and finish it."""
    rating = change(handout.next_rating(user, gold_set), add=[mark(*each) for each in marks])
    return editing.finish(user, rating.key, rating.revision, no_entities=not marks)
