"""Text as a tagger's network takes it: word pieces, in windows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from kg.text.code_mixing import as_in_patents
from mlpipeline.batching import padded

WINDOW_TOKENS = 126
OVERLAP_TOKENS = 32
# A key of a model's config: it reads Chinese with Latin names in it.
CODE_MIXED = "reads_code_mixed_text"
INPUTS = ("input_ids", "attention_mask")


class Pieces(NamedTuple):
    ids: list[int]
    firsts: list[int]  # each word's first piece
    starts: list[int]  # each word's offsets
    ends: list[int]


def windows(length: int) -> Iterator[slice]:
    for start in range(0, max(length - OVERLAP_TOKENS, 1), WINDOW_TOKENS - OVERLAP_TOKENS):
        yield slice(start, min(start + WINDOW_TOKENS, length))


class Cutter:
    def __init__(self, tokenizer: Tokenizer, padding: int, config: Mapping[str, Any]) -> None:
        self.tokenizer, self.padding = tokenizer, padding
        self.is_code_mixed = config.get(CODE_MIXED, False)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.opening, *_, self.closing = tokenizer.encode("a").ids

    def cut(self, texts: Sequence[str]) -> list[Pieces]:
        result = []
        texts = list(map(as_in_patents, texts)) if self.is_code_mixed else texts
        for each in self.tokenizer.encode_batch(list(texts), add_special_tokens=False):
            words, offsets = each.word_ids, each.offsets
            firsts = [n for n, word in enumerate(words) if not n or word != words[n - 1]]
            afters = [*firsts[1:], len(words)][: len(firsts)]
            starts, ends = [offsets[n][0] for n in firsts], [offsets[n - 1][1] for n in afters]
            result.append(Pieces(each.ids, firsts, starts, ends))
        return result

    def inputs(self, rows: Sequence[list[int]]) -> dict[str, np.ndarray]:
        ids = padded([[self.opening, *row, self.closing] for row in rows], self.padding)
        lengths = np.array([len(row) + 2 for row in rows])
        mask = (np.arange(ids.shape[1]) < lengths[:, None]).astype(np.int64)
        return dict(zip(INPUTS, (ids, mask), strict=True))
