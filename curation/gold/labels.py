"""A set's labels, and the presets of labels and guidelines."""

import string
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from django.utils.translation import gettext, gettext_lazy

from kg.errors import UserError
from kg.models import SemanticType
from kg.text.keys import tidy
from kg.types.scheme import types_in

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

KEYS = "123456789" + string.ascii_lowercase + "0"
COLOURS = [
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b52ab", "#8c6d31"),
    *("#b22746", "#5c7c00", "#00878f", "#6b6ecf", "#7f7f7f"),
]
KEY_PATTERN, COLOUR_PATTERN = r"^[A-Za-z0-9]$", r"^#[0-9a-fA-F]{6}$"
MAX_LABELS = 200
DISEASE_TYPES = [*types_in("disorder"), "Disease"]

Label = dict[str, Any]

GENERAL_RULES = """\
Read the whole text first, and decide each mention from its own sentence.
Mark the longest stretch that still names one thing. Spans never nest or overlap.
Mark a name that has a spelling or OCR error if you are sure what was meant.
When in doubt, mark it and flag it with a comment."""

GENE_PROTEIN_DISEASE_RULES = f"""{GENERAL_RULES}

One name can be a gene here and a protein there: "the gene that codes for protein X" is a gene.

gene: genes and gene families; primers, probes and DNA microarrays; nucleotides and their \
analogues; ribozymes; plasmids and other expression vectors, also those that the applicant named.

protein: proteins, their families and their parts; what a gene expresses; growth factors, \
cytokines and other signal proteins; enzymes and classes of enzymes, but not ribozymes; \
antibodies and antibody-drug conjugates; peptides and amino acids.

disease: formal and everyday names of diseases and symptoms. Include a stated stage, resistance \
or molecular subtype, as in 三阴性乳腺癌 (triple-negative breast cancer)."""

BIOS_RULES = f"""{GENERAL_RULES}

Give each term the one type that fits it best here, the finer one where two fit: a cancer is a \
Neoplastic Process, not a Disease or Syndrome."""


class Preset(NamedTuple):
    title: StrOrPromise
    guidelines: str


PRESETS = {
    "gene-protein-disease": Preset(
        gettext_lazy("Gene, protein and disease"), GENE_PROTEIN_DISEASE_RULES
    ),
    "bios": Preset(gettext_lazy("The BIOS semantic types"), BIOS_RULES),
    "own": Preset(gettext_lazy("Labels of your own"), GENERAL_RULES),
}


def preset_labels(preset: str) -> list[Label]:
    if preset == "bios":
        return extended(
            [], SemanticType.objects.filter(broader=None).values_list("name", flat=True)
        )
    if preset == "own":
        return []
    gene, protein, disease = extended([], ["gene", "protein", "disease"])
    return [gene, protein, disease | {"types": DISEASE_TYPES}]


def check(labels: Sequence[Label]) -> None:
    if not labels:
        raise UserError(gettext("A gold set needs at least one label."))
    if len(labels) > MAX_LABELS:
        raise UserError(gettext("A gold set needs at most %(most)s labels.") % {"most": MAX_LABELS})
    check_distinct(labels)


def check_distinct(labels: Sequence[Label]) -> None:
    for field, message in (
        ("name", gettext("Two labels have the name '%(value)s'.")),
        ("key", gettext("Two labels have the key '%(value)s'.")),
    ):
        values = [label[field] for label in labels if label[field]]
        if twice := next((value for value in values if values.count(value) > 1), None):
            raise UserError(message % {"value": twice})


def tidied(name: str, colour: str, key: str, types: Iterable[str]) -> Label:
    names = [tidy(each) for each in types if each.strip()]
    return {"name": tidy(name), "colour": colour, "key": key.lower(), "types": names}


def _plain(name: str) -> str:
    return name.casefold().replace("_", " ")


def free_key(labels: Sequence[Label], name: str) -> str:
    """The name's initial if that is free."""
    free = [key for key in KEYS if all(label["key"] != key for label in labels)]
    return name[0].lower() if name[0].lower() in free else next(iter(free), "")


def extended(labels: Sequence[Label], names: Iterable[str]) -> list[Label]:
    """With a label for each name that is new."""
    result = list(labels)
    for name in names:
        if not any(label["name"] == name for label in result):
            key = free_key(result, name)
            colour = COLOURS[len(result) % len(COLOURS)]
            result.append({"name": name, "colour": colour, "key": key, "types": []})
            if len(result) > MAX_LABELS:
                raise UserError(
                    gettext("A gold set can have at most %(most)s labels.") % {"most": MAX_LABELS}
                )
    return result


def label_named(labels: Sequence[Label], name: str) -> str | None:
    """The label that a file means by `name`: formats change case, and write _ for a space."""
    names = [label["name"] for label in labels]
    return name if name in names else next((n for n in names if _plain(n) == _plain(name)), None)


def label_for_type(labels: Sequence[Label], semantic_type: str) -> str | None:
    listing = (x["name"] for x in labels if _plain(semantic_type) in map(_plain, x["types"]))
    disease = label_named(labels, "disease") if semantic_type in DISEASE_TYPES else None
    unset = (x["name"] for x in labels if x["name"] == disease and not x["types"])
    return label_named(labels, semantic_type) or next(listing, None) or next(unset, None)
