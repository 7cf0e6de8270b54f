"""As a program, in the installation that the environment names: fill, publish, queue or count."""

import json
import sys
from collections import defaultdict

import django

PAIRS = 6000


def publish():
    from tests.graphs import publish_graph

    pairs = [(f"left {n}", f"right {n}") for n in range(PAIRS)]
    publish_graph([[text] for pair in pairs for text in pair], pairs)


def fill(people):
    from django.core.management import call_command

    from termloom.accounts import tokens
    from termloom.accounts.models import User

    call_command("migrate", verbosity=0)
    publish()
    users = [User.objects.create(username=f"c{n}", role="curator") for n in range(int(people))]
    return [tokens.issue(user, "faults", "write")[1] for user in users]


def count():
    """The judgements on each subject, and the subjects whose answer the live graph lacks."""
    from curation.models import Judgement
    from kg.graph import store
    from kg.models import Job, Membership

    concept = dict(
        Membership.objects.filter(version=store.live_version()).values_list("term", "concept")
    )
    judgements, unapplied = defaultdict(list), []
    for pk, subject, answer in Judgement.objects.values_list("pk", "subject", "answer"):
        judgements[subject].append(pk)
        left, right = (concept[int(term)] for term in subject.split(":")[1:])
        if (left == right) != (answer == "same"):
            unapplied.append(subject)
    ends = [
        list(job.log.values_list("text", flat=True)) for job in Job.objects.filter(kind="export")
    ]
    return {"judgements": judgements, "unapplied": unapplied, "exports": ends}


if __name__ == "__main__":
    django.setup()
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
