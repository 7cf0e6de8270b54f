"""Reading requests, where anything at all may have been sent."""

import hashlib
import json
import secrets
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from rest_framework import parsers, serializers
from rest_framework.exceptions import ParseError

from termloom.accounts.models import User

MAX_ID = 10**15 - 1
MAX_BATCH = 500


def parse_json(text: str | bytes) -> Any:
    try:
        data = json.loads(text)
        # Refuses NaN, and half a surrogate pair, which no database and no response can hold.
        json.dumps(data, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError) as error:
        raise ParseError(f"That is not valid JSON in UTF-8: {error}") from error
    return data


class JSONParser(parsers.JSONParser):
    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        return parse_json(stream.read())


class Input(serializers.Serializer):
    """Refuses a field that it does not know, since a misspelt option would silently do nothing."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            refuse_unknown(data, self.fields)
        return super().to_internal_value(data)


def refuse_unknown(given: Mapping[str, Any], known: Any) -> None:
    if unknown := [name for name in given if name not in known]:
        message = f"Unknown. Choose from: {', '.join(known)}." if known else "Unknown."
        raise serializers.ValidationError({name: [message] for name in unknown})


def validated(serializer: type[serializers.Serializer], data: Any) -> Any:
    bound = serializer(data=data)
    bound.is_valid(raise_exception=True)
    return bound.validated_data


def number(minimum: int = 1, maximum: int = MAX_ID, **options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=minimum, max_value=maximum, **options)


def optional_text(**options: Any) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, default="", **options)


def texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


def files() -> serializers.ListField:
    return serializers.ListField(child=serializers.FileField(), min_length=1)


def repeat_key(**options: Any) -> serializers.CharField:
    return serializers.CharField(
        max_length=200,
        help_text="Any text of your own. The same content with the same key is recorded once.",
        **options,
    )


def token_for(user: User, key: str, *content: Any) -> str:
    """What the log knows a request by. A key used again for other content is a new request."""
    text = json.dumps([user.pk, key or secrets.token_hex(), *content], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:40]


def with_tokens(user: User, key: str, items: list[Any]) -> Iterator[tuple[str, Any]]:
    """Tokens ignore an item's place in the batch, so sending a part of it again is safe too."""
    earlier = Counter[str]()
    for item in items:
        content = json.dumps(item, sort_keys=True)
        earlier[content] += 1
        yield token_for(user, key, content, earlier[content]), item
