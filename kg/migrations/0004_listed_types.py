"""A vocabulary term's votes were its listed types. They get their own column."""

from typing import Any

from django.db import migrations
from django.db.models import F


def move(apps: Any, schema_editor: Any) -> None:
    listed = apps.get_model("kg", "Membership").objects.filter(origin="vocabulary")
    listed.update(listed_types=F("type_votes"), type_votes={})


class Migration(migrations.Migration):
    dependencies = [("kg", "0003_term_discovery")]
    operations = [migrations.RunPython(move)]
