"""The relation types of BIOS."""

from typing import Any

from django.db import migrations

DRUG = ["Chemical or Drug"]
PARTS = ["anatomy", "substance", "physiology", "procedure", "device"]
# Table 6 of the BIOS paper. It lists no head and tail types; these are model-written.
DIRECTED = [
    ("is a", [], []),
    ("part of", PARTS, [*PARTS, "organism"]),
    ("may treat", ["substance", "procedure", "device"], ["disorder"]),
    ("involved in", ["substance"], ["physiology", "disorder"]),
    ("found in taxon", ["substance", "anatomy"], ["organism"]),
    ("active ingredient in", ["substance"], DRUG),
    ("expressed in", ["substance"], ["anatomy"]),
    ("may cause", ["substance", "disorder", "organism", "procedure"], ["disorder"]),
    ("encoded by", ["Protein", *DRUG], ["Gene"]),
]
INTERACTION = "significant drug interaction"


def create(apps: Any, schema_editor: Any) -> None:
    types = apps.get_model("kg", "RelationType").objects
    for name, heads, tails in DIRECTED:
        types.create(name=name, reverse=f"reverse {name}", heads=heads, tails=tails)
    types.create(name=INTERACTION, reverse=INTERACTION, heads=DRUG, tails=DRUG)


class Migration(migrations.Migration):
    dependencies = [("kg", "0008_relations")]
    operations = [migrations.RunPython(create)]
