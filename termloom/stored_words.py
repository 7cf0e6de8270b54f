"""Codes and phrases that are stored in English, listed here so that `make messages` finds them.

Pages translate them with the `word` filter.
"""

from django.utils.translation import gettext_noop

WORDS = [
    # Statuses of concepts
    gettext_noop("candidate"),
    gettext_noop("approved"),
    gettext_noop("deprecated"),
    # Statuses of jobs
    gettext_noop("queued"),
    gettext_noop("running"),
    gettext_noop("finished"),
    gettext_noop("failed"),
    gettext_noop("cancelled"),
    gettext_noop("interrupted"),
    # Kinds of source
    gettext_noop("corpus"),
    gettext_noop("vocabulary"),
    # What an entry is to a concept
    gettext_noop("exact"),
    gettext_noop("broader"),
    gettext_noop("narrower"),
    gettext_noop("none"),
    # Rows of a filled sheet
    gettext_noop("ready"),
    gettext_noop("changed meanwhile"),
    gettext_noop("recorded already"),
    gettext_noop("faulty"),
    # Changes between releases
    gettext_noop("concepts added"),
    gettext_noop("concepts merged"),
    gettext_noop("concepts removed"),
    gettext_noop("concepts renamed"),
    gettext_noop("concepts retyped"),
    gettext_noop("statuses changed"),
    gettext_noop("definitions changed"),
    gettext_noop("terms added"),
    gettext_noop("terms removed"),
    gettext_noop("terms moved"),
    gettext_noop("relations added"),
    gettext_noop("relations removed"),
    # What a release's formats leave out
    gettext_noop("mention counts of terms"),
    gettext_noop("origins of terms"),
    gettext_noop("senses of ambiguous terms"),
    gettext_noop("languages of terms that are not English"),
    gettext_noop("vocabulary ids"),
    gettext_noop("relations"),
    gettext_noop("retired ids"),
    gettext_noop("statuses of approved and deprecated concepts"),
    gettext_noop("marks on checked terms of candidate concepts"),
    gettext_noop("mappings, which the format sssom has"),
    gettext_noop("deprecated concepts, which nothing should be linked to"),
    gettext_noop("relations and replacements that lead to concepts left out"),
    gettext_noop("senses of bare terms in SSSOM"),
    gettext_noop("texts whose tabs, line breaks or control characters became spaces"),
    gettext_noop("cells that got an apostrophe, lest a spreadsheet run them"),
    gettext_noop("texts whose | became ¦"),
    # Django's own, which its Chinese lacks
    gettext_noop("- Select an option -"),
    # Faults of the machine
    gettext_noop("The server's disk is full."),
    gettext_noop("The server's disk is full or failing."),
    gettext_noop("The database is busy."),
    gettext_noop("The database cannot be reached."),
]
