"""A queue's card in one shape for every queue. It holds what the page's card shows, and no more."""

from typing import Any

from rest_framework import serializers

from curation.kinds import kind_of
from curation.mapping import cards as mappings
from curation.models import ReviewItem
from curation.queue import Item
from curation.synonyms import cards as pairs
from curation.terms import cards as strings
from curation.translations import cards as translations
from curation.triples import cards as triples
from kg.views.api.shapes import Passage, Sentence
from termloom.accounts.models import User


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), default=list, **options)


class CardTerm(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.CharField()
    in_graph = serializers.BooleanField()
    mention_count = serializers.IntegerField()
    types = _names()
    codes = _names()
    synonyms = _names(help_text="Some other terms of its concept.")
    sentences = Sentence(many=True)


class Offer(serializers.Serializer):
    code = serializers.CharField()
    heading = serializers.CharField()
    score = serializers.FloatField()


class Card(serializers.Serializer):
    subject = serializers.CharField(help_text="Send it back with the answer.")
    terms = CardTerm(many=True, help_text="Left and right; short and long; or the one new term.")
    type = serializers.CharField(default="", help_text="The type that is proposed.")
    reason = serializers.CharField(default="")
    chance = serializers.FloatField(allow_null=True)
    cosine = serializers.FloatField(allow_null=True)
    places = serializers.IntegerField(allow_null=True)
    warnings = _names()
    offers = serializers.ListField(child=Offer(), default=list, help_text="Of a mapping.")
    relation = serializers.CharField(default="", help_text="Of a triple, from left to right.")
    passages = serializers.ListField(child=Passage(), default=list, help_text="Of a triple.")
    round_trip = serializers.CharField(default="", help_text="A translation, translated back.")


def _of_pair(card: pairs.Card) -> dict[str, Any]:
    terms = [
        {
            "id": side.term.term,
            "text": side.term.text,
            "in_graph": bool(side.term.concept),
            "mention_count": side.term.count,
            "types": side.types,
            "codes": side.codes,
            "synonyms": [other.text for other in side.others],
            "sentences": side.contexts,
        }
        for side in card.sides
    ]
    shown: dict[str, Any] = {"terms": terms, "warnings": card.warnings}
    # An audit measures the machine, so its opinion must not sway the answer.
    if (item := card.item) and item.band != ReviewItem.Band.AUDIT:
        shown |= {"reason": item.reason, "chance": item.chance, "cosine": item.cosine}
    return shown


def _of_string(card: strings.Card) -> dict[str, Any]:
    terms = [
        {
            "id": term.pk,
            "text": term.text,
            "in_graph": bool(member),
            "mention_count": member.count if member else 0,
            "sentences": card.contexts if term == (card.longer or card.term) else [],
        }
        for term, member in card.candidates
        if term
    ]
    shown: dict[str, Any] = {"terms": terms, "type": card.type}
    if item := card.item:
        chance = None if card.longer else item.chance
        shown |= {"reason": item.reason, "chance": chance, "places": item.benefit}
    return shown


def _of_mapping(card: mappings.Card) -> dict[str, Any]:
    first, *others = card.members
    term = {"id": first.term, "text": first.text, "in_graph": bool(card.state)}
    term |= {"mention_count": first.count, "sentences": card.contexts}
    term |= {"types": card.state.types if card.state else [], "synonyms": [m.text for m in others]}
    return {"terms": [term], "offers": card.offers, "reason": f"Nearest in {card.vocabulary}"}


def _of_triple(card: triples.Card) -> dict[str, Any]:
    terms = [
        {"id": member.term, "text": member.text, "in_graph": bool(state), "sentences": []}
        | {"mention_count": member.count, "types": state.types if state else []}
        for member, state in card.ends
    ]
    shown: dict[str, Any] = {"terms": terms, "relation": card.relation.name}
    if item := card.item:
        shown |= {"reason": item.reason, "chance": item.chance}
    return shown | {"passages": card.passages}


def _of_translation(card: translations.Card) -> dict[str, Any]:
    terms = [
        {"id": term.pk, "text": term.text, "in_graph": bool(state), "sentences": contexts}
        | {"mention_count": count, "types": state.types if state else []}
        for term, count, state, _, contexts in card.sides
    ]
    shown = {"round_trip": card.item.reason, "cosine": card.item.cosine} if card.item else {}
    return {"terms": terms} | shown


def card_of(user: User, version: int, subject: str, item: Item | None) -> dict[str, Any]:
    card = kind_of(subject).build_card(user, version, subject, item)
    shapes: dict[type, Any] = {pairs.Card: _of_pair, mappings.Card: _of_mapping}
    shapes |= {triples.Card: _of_triple, translations.Card: _of_translation}
    return shapes.get(type(card), _of_string)(card) | {"subject": subject}
