"""Coarse groups of semantic types. Vocabularies may differ on a thing's type, but not its group."""

GROUPS = {
    "disorder": [
        *("Anatomical Abnormality", "Disease", "Disease or Syndrome", "Injury or Poisoning"),
        *("Mental or Behavioral Dysfunction", "Neoplastic Process", "Pathology"),
        "Sign, Symptom or Finding",
    ],
    "substance": ["Chemical", "Chemical or Drug", "Drug", "Gene", "Protein"],
    "anatomy": ["Anatomy"],
    "organism": ["Eukaryote", "Microorganism"],
    "procedure": [
        *("Diagnostic Procedure", "Laboratory Procedure", "Research Activity or Technique"),
        "Therapeutic or Preventive Procedure",
    ],
    "device": ["Medical Device", "Research Device"],
}
_GROUP_OF = {name.casefold(): group for group, names in GROUPS.items() for name in names}


def group_of(semantic_type: str) -> str | None:
    return _GROUP_OF.get(semantic_type.casefold())
