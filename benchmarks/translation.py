"""Whether the round trip keeps the better translations of held-out HPO names.

The default translators are used if they are named. Otherwise a small Marian pair learns from
nothing, through the run's own fine-tuning on the other names.
"""

import csv
import zlib

import torch
from sacrebleu import corpus_chrf
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from tokenizers.processors import TemplateProcessing
from transformers import MarianConfig, MarianMTModel, PreTrainedTokenizerFast

from benchmarks import harness
from kg.readers.vocabularies import read_vocabulary
from mlpipeline.artifacts import Artifact
from termloom.demo import ontology_path
from tests.installation import Installation

SPECIAL = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
FROM_NOTHING = {"steps": 2000, "max_epochs": 20, "batch_size": 64, "learning_rate": 1.2e-3}


def names():
    """By id, the English and the Chinese name."""
    with (harness.public_data() / "chinese_terms/hp-zh.babelon.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {r["subject_id"]: (r["source_value"], r["translation_value"]) for r in rows}


def fold_of(code):
    return zlib.crc32(code.encode()) % 20


def untrained_marian(texts, folder, size=192, layers=2, pieces=5000):
    tokenizer = Tokenizer(models.BPE(unk_token=SPECIAL["unk_token"]))
    tokenizer.normalizer, tokenizer.decoder = normalizers.NFKC(), decoders.Metaspace()
    characters = pre_tokenizers.Split(Regex(r"\p{Han}{1,3}"), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), characters])
    trainer = trainers.BpeTrainer(
        vocab_size=pieces, special_tokens=list(SPECIAL.values()), show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.post_processor = TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIAL).save_pretrained(folder)
    sides = {
        f"{side}_{name}": value
        for side in ("encoder", "decoder")
        for name, value in (("layers", layers), ("attention_heads", 4), ("ffn_dim", 2 * size))
    }
    ids = {
        "pad_token_id": 0,
        "decoder_start_token_id": 0,
        "eos_token_id": 1,
        "forced_eos_token_id": 1,
    }
    # With the usual 0.02, positions drown the words, and the decoder learns to ignore its source.
    scale = {"init_std": 0.06, "scale_embedding": True}
    torch.manual_seed(0)
    config = MarianConfig(
        vocab_size=tokenizer.get_vocab_size(), d_model=size, **scale, **sides, **ids
    )
    MarianMTModel(config).save_pretrained(folder)
    return folder


def import_glossary(installation, folder, every):
    """Two twentieths of the concepts get only their English name."""
    taught = {code: pair for code, pair in every.items() if fold_of(code) > 1}
    rows = [(code, name) for code, pair in taught.items() for name in pair]
    rows += [entry[:2] for entry in read_vocabulary([ontology_path()]) if entry.code in taught]
    rows += [(code, pair[0]) for code, pair in every.items() if code not in taught]
    (folder / "hpo.tsv").write_text("\n".join(map("\t".join, [("id", "term"), *rows])), "utf-8")
    installation.run("import_vocabulary", folder / "hpo.tsv", "--name=HPO")
    return taught


def scored(rows, reference):
    texts, wanted = [row["text"] for row in rows], [reference[row["term"]] for row in rows]
    return {
        "terms": len(rows),
        "chrf": round(corpus_chrf(texts, [wanted]).score, 1) if rows else None,
        "exact": round(sum(map(str.__eq__, texts, wanted, strict=True)) / max(len(rows), 1), 3),
    }


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--development", action="store_true", help="hold out other names")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options, every = parser.parse_args(), names()
    held_out = {code: p for code, p in every.items() if fold_of(code) == options.development}
    with harness.workplace(options.keep) as folder, Installation(folder / "home") as installation:
        own, taught = {"enabled": True}, import_glossary(installation, folder, every)
        if not any(each.startswith("translation.model=") for each in options.set):
            if not (model := folder / "marian").exists():
                untrained_marian([name for pair in taught.values() for name in pair], model)
            own |= FROM_NOTHING | {"model": model, "back_model": model, "prefix": "-"}
        given = [*(f"translation.{key}={value}" for key, value in own.items()), *options.set]
        for recipe, calibrates in (("published", False), ("default", True)):
            settings = (f"--set={each}" for each in [*given, f"translation.calibrate={calibrates}"])
            installation.run("run", "--until=translation", *settings)
            made = Artifact(
                max(folder.glob("home/artifacts/translation-*"), key=lambda p: p.stat().st_mtime)
            )
            english, chinese = (
                made.input("discovery").table("terms")["text"],
                dict(held_out.values()),
            )
            reference = {row: chinese[text] for row, text in enumerate(english) if text in chinese}
            found = [
                row for row in made.table("translations").to_dicts() if row["term"] in reference
            ]
            kept, dropped = (
                [r for r in found if (r["outcome"] == "dropped") == d] for d in (False, True)
            )
            figures = {"kept": scored(kept, reference), "dropped": scored(dropped, reference)}
            share = {
                "threshold": made.report["threshold"],
                "share_kept": round(len(kept) / len(found), 3),
            }
            harness.report(**{recipe: share | figures})


if __name__ == "__main__":
    main()
