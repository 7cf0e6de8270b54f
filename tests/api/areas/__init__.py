"""Parts of the product that list their own routes, and add their own rows to the world."""

from tests.api.areas import gold_relations, patents, relations, taggers

AREAS = [gold_relations, patents, relations, taggers]
