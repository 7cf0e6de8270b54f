"""The graph's one row, and the 18 semantic types of BIOS with gene and protein."""

from typing import Any

from django.db import migrations

TYPES = [
    "Anatomical Abnormality",
    "Anatomy",
    "Chemical or Drug",
    "Diagnostic Procedure",
    "Disease or Syndrome",
    "Eukaryote",
    "Gene",
    "Injury or Poisoning",
    "Laboratory Procedure",
    "Medical Device",
    "Mental or Behavioral Dysfunction",
    "Microorganism",
    "Neoplastic Process",
    "Pathology",
    "Physiology",
    "Protein",
    "Research Activity or Technique",
    "Research Device",
    "Sign, Symptom or Finding",
    "Therapeutic or Preventive Procedure",
]


def create(apps: Any, schema_editor: Any) -> None:
    apps.get_model("kg", "Graph").objects.create()
    semantic_type = apps.get_model("kg", "SemanticType")
    semantic_type.objects.bulk_create(semantic_type(name=name) for name in TYPES)


class Migration(migrations.Migration):
    dependencies = [("kg", "0001_initial")]
    operations = [migrations.RunPython(create)]
