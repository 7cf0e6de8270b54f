from typing import Any

from django.db import migrations

# The lists of Hu's thesis, appendix A.2. Hyphens and spaces match alike, and so do cases.
TECHNOLOGIES = {
    "NGS": [
        "NGS",
        "next generation sequencing",
        "二代测序",
        "第二代DNA测序",
        "下一代测序",
        "Illumina",
    ],
    "WGS": ["WGS", "whole genome sequencing", "全基因组测序"],
    "PCR": ["PCR", "polymerase chain reaction", "qPCR", "聚合酶链式反应", "多聚酶链式反应"],
    "ESI": ["ESI", "electrospray ionization", "电喷雾"],
    "CGE": ["CGE", "capillary gel electrophoresis", "毛细管凝胶电泳"],
    "Sanger": ["桑格", "Sanger sequencing"],
}


def add_technologies(apps: Any, schema_editor: Any) -> None:
    for name, synonyms in TECHNOLOGIES.items():
        apps.get_model("patents.Technology").objects.create(name=name, synonyms=synonyms)


class Migration(migrations.Migration):
    dependencies = [("patents", "0001_initial")]
    operations = [migrations.RunPython(add_technologies, migrations.RunPython.noop)]
