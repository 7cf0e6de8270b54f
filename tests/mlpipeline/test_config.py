from pathlib import Path

import pytest

from kg.errors import UserError
from mlpipeline import config


def test_a_setting_outranks_its_preset_and_recipe():
    given = config.parse_assignments(["preset=biomedical", "", " encoder.layers = 3 "])
    settings = config.resolve("published", given)
    assert (settings.encoder.layers, settings.grouping.method) == (3, "components")
    assert settings.encoder.model == "GanjinZero/coder_eng_pp"


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("steps", "KEY=VALUE"),
        ("tagger=3", "no setting 'tagger'"),
        ("tagger.steps=many", "'tagger.steps'"),
        ("scorer.precision=nan", "'scorer.precision'"),
        ("review.band_low=0.9", "above band_high"),
        ("preset=huge", "not one of"),
    ],
)
def test_a_bad_setting_is_named(assignment, message):
    with pytest.raises(UserError, match=message):
        config.resolve(overrides=config.parse_assignments([assignment]))


def test_the_docs_list_every_setting_with_its_default():
    page = (Path(__file__).parents[2] / "docs/settings.md").read_text("utf-8")
    for key, value, _ in config.resolve().described():
        assert f"| `{key}` | {value} |" in page
