"""The demo's two gold sets: Chinese texts to annotate, and English ones for the machines.

The Chinese texts are model-written in the style of patents. They describe no real invention.
"""

from pathlib import Path

from curation.gold import labels, sets
from curation.models import GoldSet
from kg import database
from kg.exporting import write_jsonl
from kg.models import Source
from termloom import demo
from termloom.accounts.models import User

CHINESE = "Patent-style Chinese (model-written)"
ENGLISH = "HPO findings"
ENGLISH_DOCUMENTS = 60

PATENTS = [
    """一种检测BRCA1基因突变的试剂盒
摘要：本发明提供一种检测BRCA1基因突变的试剂盒，可用于评估乳腺癌和卵巢癌的患病风险。
权利要求1：一种试剂盒，其特征在于，包含扩增BRCA1基因第11外显子的引物和Taq DNA聚合酶。
权利要求2：根据权利要求1所述的试剂盒，还包含扩增BRCA2基因的引物。
说明书：BRCA1基因编码的BRCA1蛋白参与DNA损伤修复。携带BRCA1基因突变者易患乳腺癌，其中三阴性乳腺癌较为常见。\
本试剂盒同时检测BRCA1基因和BRCA2基因，适用于有乳腺癌或卵巢癌家族史的人群。""",
    """抗HER2抗体及其在治疗胃癌中的用途
摘要：本发明公开一种抗HER2抗体，以及含有该抗HER2抗体的药物组合物。
权利要求1：一种抗HER2抗体，其特异性结合HER2蛋白的胞外区。
权利要求2：权利要求1所述的抗HER2抗体在制备治疗胃癌或乳腺癌的药物中的用途。
说明书：部分胃癌患者的ERBB2基因发生扩增，导致HER2蛋白过度表达。所述抗HER2抗体可与曲妥珠单抗联用，\
用于治疗晚期胃癌。经该抗体处理后，胃癌细胞表面的HER2蛋白减少。""",
    """用于类风湿关节炎的细胞因子检测芯片
摘要：本发明涉及一种同时测定IL-6、TNF-α和干扰素γ的芯片，用于类风湿关节炎的辅助诊断。
权利要求1：一种芯片，其表面固定有抗IL-6抗体和抗TNF-α抗体。
说明书：类风湿关节炎患者血清中的IL-6和TNF-α常常升高，并伴有关节疼痛和贫血。IL6基因的表达受NF-κB调控。\
本芯片可区分类风湿关节炎与骨关节炎，对IL-6、TNF-α和干扰素γ的测定互不干扰。""",
    """一种样品管架
摘要：本实用新型涉及一种可折叠的样品管架，包括底座、两块侧板和若干卡槽。
权利要求1：一种样品管架，其特征在于，所述侧板通过铰链与底座连接。""",
]


def write_patents(folder: Path) -> Path:
    path = folder / "patents.jsonl"
    write_jsonl(path, ({"id": f"model-written-{n}", "text": t} for n, t in enumerate(PATENTS, 1)))
    return path


@database.writing()
def create_sets(user: User) -> None:
    """Call it once both corpora are imported."""
    corpora = {source.name: source for source in Source.objects.filter(kind=Source.Kind.CORPUS)}
    chinese = GoldSet(
        name=CHINESE,
        labels=labels.preset_labels("gene-protein-disease"),
        guidelines=labels.GENE_PROTEIN_DISEASE_RULES,
    )
    sets.sample(user, sets.save(user, chinese, [user]), corpora[CHINESE], len(PATENTS), seed=0)
    [finding] = labels.extended([], ["finding"])
    english = GoldSet(
        name=ENGLISH,
        labels=[finding | {"types": labels.DISEASE_TYPES}],
        guidelines=f"{labels.GENERAL_RULES}\n\nfinding: a sign, a symptom or an abnormality.",
        suggestions="tagger",
    )
    sets.save(user, english, [])
    sets.sample(user, english, corpora[demo.CORPUS], ENGLISH_DOCUMENTS, seed=0, unseen_only=True)
