"""Whether a passage denies a relation between its two concepts. The cues are model-written."""

import re

from mlpipeline.relations.passages import Mention

_HARMLESS = re.compile(r"\bnot (?:only|just|merely)\b|\bor not\b|\bno (?:doubt|less|more) ", re.I)
_CLAUSE_END = re.compile(r"[;；]|\b(?:but|whereas|although|though|while|however)\b|但", re.I)
# These deny within their clause.
_NEGATION = re.compile(
    r"\b(?:not|no|never|neither|nor|none|cannot|unable|unlikely|unrelated)\b|n['’]t\b"
    r"|不能|不会|不可|没有|并不|未见|无关",
    re.I,
)
# These deny from anywhere after its start: "was tried for gout, but proved ineffective".
_FAILURE = re.compile(
    r"\b(?:ineffective|ineffectual|inefficacious|unsuccessful(?:ly)?|useless|contraindicated"
    r"|fail(?:s|ed|ing)? (?:to|in)|failed|failure (?:of \S+ )?to|(?:unresponsive|refractory"
    r"|resistant|insensitive) to|(?:no|not|without|little|lacks?|lacked|lack of|absence of)"
    r"(?: \w+){0,2} (?:effect|effective|efficacy|efficacious|benefit|beneficial|improvement"
    r"|success|response|help|work|better|superior))\b|(?<=-)(?:resistant|refractory)\b"
    r"|无效|未能|禁用",
    re.I,
)


def is_denied(text: str, head: Mention, tail: Mention) -> bool:
    """It errs towards denial: another sentence can still support the triple."""
    first, second = sorted((head, tail))
    is_one_sentence = first.sentence_start == second.sentence_start
    before = text[second.sentence_start : (first if is_one_sentence else second).start]
    # The names are left out, since some hold a cue: "heart failure", "NO".
    between = text[first.end : second.start] if is_one_sentence else ""
    after = text[second.end : second.sentence_end]
    opening = _HARMLESS.sub("", f"{_CLAUSE_END.split(before)[-1]} X{between} X")
    after = _HARMLESS.sub("", after)
    return bool(
        _NEGATION.search(opening + _CLAUSE_END.split(after)[0]) or _FAILURE.search(opening + after)
    )
