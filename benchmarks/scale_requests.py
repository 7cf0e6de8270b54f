"""What benchmarks.scale asks for. Each kind of request is a function that draws one at random."""

import json
import random
from functools import partial
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np

from benchmarks.generated_names import zipf
from curation.kinds import KINDS
from curation.models import Judgement, ReviewItem
from kg import database
from kg.graph.ledger import curie
from kg.models import ConceptState, Document, ImportedTriple, PredictedTriple, Source, Term

SAMPLED_TERMS, PROMINENT, HUBS = 5000, 100_000, 20
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
# Each {name} is drawn anew for every request.
OTHER_PAGES = """
    /concepts/ /concepts/charts/ /concepts/dropped/ /concepts/dropped/?reason=rare
    /concepts/dropped/?q={word} /concepts/table/ /concepts/table/?from=10000
    /concepts/table/?q={word} /concepts/table/?q={name} /concepts/table/?type={type}
    /concepts/table/?status=approved /concepts/table/?min_mentions=100
    /concepts/table/?vocabulary={vocabulary} /concepts/table/?corpus={corpus}
    /concepts/table/?unlisted=on /concepts/table/?changed=on /concepts/table/?branch={concept}
    /concepts/table/?order=name /concepts/table/?order=-terms /concepts/table/?order=id
    /concepts/hierarchy/ /concepts/hierarchy/?concept={concept} /concepts/hierarchy/?concept={hub}
    /concepts/relations/ /concepts/relations/cycles/ /concepts/subsets/ /concepts/new/
    /concepts/{concept}/relations/ /concepts/{hub}/relations/ /concepts/{concept}/drawing/
    /concepts/{hub}/drawing/ /concepts/{concept}/cycle/
    /concepts/{triple}/ /terms/{term}/ /terms/{hub_term}/
    /documents/{document}/ /review/around/{term}/ /review/sheets/ /disputes/ /history/
    /history/?mine /quality/ /team/ /team/activity/ /team/assignments/ /team/repair/ /sources/
    /sources/types/ /sources/{corpus}/ /sources/{vocabulary}/ /sources/{triples}/ /runs/
    /runs/versions/ /runs/models/ /tools/ /tools/releases/ /tools/sssom/ /gold/
"""
OTHER_LISTINGS = """
    search/?q={word} census/ concepts/ concepts/?order=mentions concepts/?q={name}
    concepts/{concept}/ concepts/{hub}/ concepts/{hub}/relations/ hierarchy/ relation-cycles/ terms/
    terms/?text={name} terms/?min_mentions=100 terms/{term}/ terms/{hub_term}/mentions/ dropped/
    dropped/reasons/ documents/ documents/{document}/ queues/ judgements/ disputes/ quality/
    dashboard/ activity/ sources/ sources/{vocabulary}/entries/ sources/{triples}/triples/
"""


class Request(NamedTuple):
    path: str
    shows: str = ""  # a sign that the page is the one meant
    headers: dict = {}
    body: bytes | None = None


class Requests:
    def __init__(self, version):
        self.version, self.random = version, random.Random(0)
        self.draw = np.random.default_rng(0)
        chosen = self.random.sample(
            range(1, version.term_count), min(SAMPLED_TERMS, version.term_count - 1)
        )
        self.names = {"en": [], "zh": []}
        for language, text in Term.objects.filter(pk__in=chosen).values_list("language", "text"):
            self.names[language].append(text)
        states = ConceptState.objects.filter(version=version)
        ranked = states.order_by("-mention_count", "concept_id").values_list("concept", flat=True)
        self.prominent = list(ranked[:PROMINENT])
        self.types = sorted({name for state in states[:100] for name in state.types})

    def sizes(self):
        return {
            "terms": self.version.term_count,
            "concepts": self.version.concept_count,
            "triples": sum(m.objects.latest("pk").pk for m in (ImportedTriple, PredictedTriple)),
            "items": ReviewItem.objects.latest("pk").pk,
            "judgements": Judgement.objects.latest("pk").pk,
        }

    def name(self, language="en"):
        return self.random.choice(self.names[language])

    def word(self):
        """A word is drawn as often as it occurs."""
        return self.random.choice(self.name().split())

    def part(self, text, shortest, longest, start=None):
        length = self.random.randint(shortest, longest)
        start = self.random.randint(0, max(len(text) - length, 0)) if start is None else start
        return text[start : start + length].strip() or text

    def mistyped(self):
        name = self.name()
        place = self.random.randrange(len(name))
        return name[:place] + self.random.choice("aeioustnr") + name[place:]

    def any_concept(self):
        return self.random.randint(1, self.version.concept_count)

    def often_mentioned(self):
        return self.prominent[int(zipf(self.draw, len(self.prominent), 1, 10)[0])]

    def hub(self):
        return self.random.choice(self.prominent[:HUBS])

    def triple(self):
        [(head, relation, tail)] = database.select(
            "SELECT head_id, relation_id, tail_id FROM kg_predictedtriple WHERE id = :id",
            id=self.random.randint(1, self.version.term_count // 10),
        )
        return f"{curie(head)}/relations/{relation}/{curie(tail)}"

    def with_a_target(self):
        def searching(text):
            return Request(f"/concepts/?{urlencode({'q': text()})}", headers={"HX-Request": "true"})

        def opening(concept):
            return Request(f"/concepts/{curie(number := concept())}/", curie(number))

        def reviewing(name):
            return Request(f"/review/{name}/", 'name="subject"')

        typed = {
            "one or two letters": lambda: self.part(self.name(), 1, 2, start=0),
            "prefix": lambda: self.part(self.name(), 3, 30, start=0),
            "substring": lambda: self.part(self.word(), 3, 8),
            "two words": lambda: f"{self.word()} {self.word()}",
            "mistyped": self.mistyped,
            "Chinese, one or two characters": lambda: self.part(self.name("zh"), 1, 2),
            "Chinese, longer": lambda: self.part(self.name("zh"), 3, 6),
        }
        opened = {"any": self.any_concept, "drawn by its mentions": self.often_mentioned}
        return {
            **{f"search: {name}": partial(searching, text) for name, text in typed.items()},
            **{f"concept: {name}": partial(opening, each) for name, each in opened.items()},
            **{f"queue: {name}": partial(reviewing, name) for name in (*KINDS, "next")},
            "home": lambda: Request("/"),
        }

    def others(self):
        sources = dict(Source.objects.values_list("kind", "pk"))
        documents = Document.objects.latest("pk").pk

        def filled(address):
            drawn = {
                "word": self.word(),
                "name": self.name(),
                "type": self.random.choice(self.types),
                "concept": curie(self.any_concept()),
                "hub": curie(self.hub()),
                "term": self.any_concept(),
                "hub_term": self.hub(),
                "triple": self.triple(),
                "document": self.random.randint(1, documents),
            }
            return Request(address.format(**drawn, **sources).replace(" ", "+"))

        def posting(path, headers, body):
            return Request(path, headers=headers, body=body().encode())

        def reconciling(name):
            return urlencode({"queries": json.dumps({n: {"query": name()} for n in range(10)})})

        posts = {
            "mark a text": (
                "/concepts/mark/",
                FORM,
                lambda: urlencode({"text": ". ".join(self.name() for _ in range(50))}),
            ),
            "look up 100 names": (
                "/api/v1/lookup/",
                {"Content-Type": "application/json"},
                lambda: json.dumps({"texts": [self.name() for _ in range(100)]}),
            ),
            "reconcile 10 names": ("/api/v1/reconcile/", FORM, lambda: reconciling(self.name)),
            "reconcile 10 words": ("/api/v1/reconcile/", FORM, lambda: reconciling(self.word)),
        }
        addresses = [
            "/concepts/{hub}/",
            *OTHER_PAGES.split(),
            *(f"/api/v1/{each}" for each in OTHER_LISTINGS.split()),
        ]
        return {address: partial(filled, address) for address in addresses} | {
            name: partial(posting, *given) for name, given in posts.items()
        }
