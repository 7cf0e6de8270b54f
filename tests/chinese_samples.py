"""Model-written patent sentences with their marks, and models small enough to learn them."""

import itertools
import json
import re
import string

GENES = ["BRCA1", "BRCA2", "TP53", "KRAS"]
PROTEINS = ["干扰素γ", "白蛋白", "胰岛素"]
DISEASES = ["乳腺癌", "肺癌", "糖尿病"]
FRAMES = [
    "本发明检测[{gene}|gene]的突变,用于诊断[{disease}|disease]。试剂含有[{protein}|protein]。",
    "[{disease}|disease]患者的[{gene}基因|gene]表达升高。给予[{protein}|protein]后好转。",
    "一种含[{protein}|protein]的药物。它抑制[{gene}|gene]和[MYC|gene],可治疗[{disease}|disease]。",
]
ODD = [
    "本发明检测[BRCAl|gene]的突变,也检测[BRCAI|gene]的突变。",
    "试剂含有[干扰素γ|protein]([IFN-γ|protein])。",
]
GLOSSARY = {
    "renal failure": "肾衰竭",
    "kidney failure": "肾衰竭",
    "hypertension": "高血压",
    "hypotension": "低血压",
    "seizure": "癫痫",
    "aspirin": "阿司匹林",
}


def _marked(source):
    text, spans = "", []
    for plain, name, label in re.findall(r"([^[]*)(?:\[(.*?)\|(\w+)\])?", source):
        text += plain + name
        spans += [{"start": len(text) - len(name), "end": len(text), "label": label}] * bool(name)
    return {"text": text, "spans": spans}


def documents():
    names = itertools.product(GENES, PROTEINS, DISEASES)
    sources = [
        FRAMES[(n + n // 3) % len(FRAMES)].format(gene=gene, protein=protein, disease=disease)
        for n, (gene, protein, disease) in enumerate(names)
    ]
    return [
        {"id": f"CN{1000 + n}A", "date": f"{2010 + n % 4}-03-01"} | _marked(source)
        for n, source in enumerate([*sources, *ODD])
    ]


def gold():
    return "\n".join(map(json.dumps, documents()))


def _tokenizer():
    from transformers import BertTokenizer

    letters = string.ascii_lowercase + string.digits + "γ"
    written = "".join([*(each["text"] for each in documents()), *GLOSSARY.values()])
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *string.punctuation, "。"]
    pieces += [f"##{letter}" for letter in letters] + re.findall("[一-鿿]", written)
    pieces += " ".join(GLOSSARY).split()
    return BertTokenizer(vocab={piece: n for n, piece in enumerate(dict.fromkeys(pieces))})


def build_tiny_model(folder):
    import torch
    from transformers import BertConfig, BertForMaskedLM

    (tokenizer := _tokenizer()).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 64}
    config = BertConfig(vocab_size=len(tokenizer), num_hidden_layers=2, **sizes)
    BertForMaskedLM(config).save_pretrained(folder)
    return str(folder)


def build_translator(folder, pairs):
    """A Marian model that has learned `pairs` by heart."""
    import torch
    from transformers import MarianConfig, MarianMTModel

    from mlpipeline.config import TranslationSettings
    from mlpipeline.translation.translator import Translator

    (tokenizer := _tokenizer()).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {
        f"{side}_{name}": value
        for side in ("encoder", "decoder")
        for name, value in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 64))
    }
    sizes |= {"init_std": 0.2, "scale_embedding": True}
    ids = {"pad_token_id": 0, "decoder_start_token_id": 0, "eos_token_id": 3}
    config = MarianConfig(
        vocab_size=len(tokenizer), d_model=32, dropout=0, forced_eos_token_id=3, **sizes, **ids
    )
    MarianMTModel(config).save_pretrained(folder)
    translator = Translator(folder)
    settings = TranslationSettings(steps=150, max_epochs=150, learning_rate=0.005)
    translator.train(pairs, settings, seed=0)
    translator.save(folder)
    return str(folder)
