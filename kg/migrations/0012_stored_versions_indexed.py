"""Builds the search index of the versions that are stored already."""

from typing import Any

from django.db import migrations

from kg.graph import search_index


def index(apps: Any, schema_editor: Any) -> None:
    for version in apps.get_model("kg", "GraphVersion").objects.values_list("pk", flat=True):
        search_index.build(version)


class Migration(migrations.Migration):
    dependencies = [("kg", "0011_search_index")]
    operations = [migrations.RunPython(index, migrations.RunPython.noop)]
