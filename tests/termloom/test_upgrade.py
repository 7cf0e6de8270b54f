import json

VISIT = """
import io, json, django
django.setup()
from django.core.management import call_command
from django.test import Client
from termloom.accounts.models import User
from tests.graphs import concepts
call_command("versions", stdout=io.StringIO())
client = Client(headers={"Host": "localhost"})
client.force_login(User.objects.get())
paths = "/ /runs/ /runs/3/ /runs/versions/ /runs/models/3/ /runs/models/3/data/ /terms/1/".split()
paths.append("/concepts/?q=dagr")
found = {"pages": {path: client.get(path).text for path in paths}, "live": concepts()}
call_command("versions", "rollback", stdout=io.StringIO())
print(json.dumps(found | {"rolled back": concepts()}))
"""


def test_the_first_releases_database_migrates_whole_and_can_be_rolled_back(installation):
    installation.python_says("-m", "tests.first_release")
    found = json.loads(installation.python_says("-c", VISIT))
    assert found["live"] == {"1": ["gout", "podagra"], "3": ["flu"]}
    assert found["rolled back"] == {"1": ["gout", "podagra"]}
    for path, text in {
        "/": "gout</a> is the same as",
        "/runs/": "1 decision since the last training",
        "/runs/3/": "encoder.steps=9",
        "/runs/versions/": "Run 2</a> went live",
        "/runs/models/3/": "kept no full record",
        "/runs/models/3/data/": "The list was pruned",
        "/concepts/?q=dagr": "also “podagra”",
        "/terms/1/": "<mark>Gout</mark> is podagra.",
    }.items():
        assert text in found["pages"][path], path
