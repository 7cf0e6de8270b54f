"""The term encoder beside sentence-transformers, with the same trained weights and layers."""

from unittest.mock import patch

import numpy as np

from benchmarks.harness import timed

BATCH_SIZES = (16, 32, 64, 128, 256, 512)


def _sentence_transformer(folder):
    from sentence_transformers import SentenceTransformer

    from mlpipeline.synonyms.encoder import MAX_TOKENS

    model = SentenceTransformer(str(folder), device="cpu")
    model.max_seq_length = MAX_TOKENS
    return lambda texts, size: model.encode(texts, batch_size=size, normalize_embeddings=True)


def _moves(vectors, reference):
    """What happens to the cosine of each term and its nearest neighbour."""
    from mlpipeline.synonyms.neighbours import cosines, nearest

    rows, others = np.arange(len(reference)), nearest(reference, 1)[:, 0]
    before, after = cosines(reference, rows, others), cosines(vectors, rows, others)
    band = (before >= 0.7) & (before <= 0.8)
    return {
        "largest_change_of_cosine": float(f"{np.abs(after - before).max():.1e}"),
        "pairs_in_review_band": int(band.sum()),
        "moved_across_0.75": int(((before > 0.75) != (after > 0.75))[band].sum()),
    }


def measure(prepared, options):
    import torch

    from mlpipeline import pretrained
    from mlpipeline.synonyms.encoder import Encoder

    names = prepared.real_names(options.encoded)
    texts = [name.lower() for name in names]
    encoder, peer = Encoder(prepared.encoder_folder), _sentence_transformer(prepared.encoder_folder)
    peer(texts[:200], 32)
    encoder.encode(texts[:200])
    trials = {size: timed(peer, texts, size) for size in BATCH_SIZES}
    theirs, reference = min(trials.values(), key=lambda trial: trial[0])
    ours, vectors = timed(encoder.encode, texts)
    with patch("mlpipeline.pretrained.has_bfloat16", return_value=False):
        in_float32, unrounded = timed(encoder.encode, texts)
    return {
        "terms": len(texts),
        "layers": encoder.model.config.num_hidden_layers,
        "arithmetic": pretrained.precision(),
        "threads": torch.get_num_threads(),
        "termloom_terms_per_second": round(len(texts) / ours),
        "sentence_transformers_terms_per_second": round(len(texts) / theirs),
        "its_seconds_by_batch_size": {size: round(own[0], 1) for size, own in trials.items()},
        "times_as_fast": round(theirs / ours, 2),
        "against_its_vectors": _moves(vectors, reference),
        "among_other_terms": _moves(encoder.encode(texts[::7]), vectors[::7]),
        "as_on_a_cpu_without_bfloat16": {
            "times_as_fast": round(theirs / in_float32, 2),
            "against_its_vectors": _moves(unrounded, reference),
        },
    }
