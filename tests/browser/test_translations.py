from playwright.sync_api import expect

from tests.browser.test_whole_loop import CARD, concept_ids, finish, shown


def test_reviewed_translations_stand_after_a_rerun(
    installation, visit, sample_files, tiny_settings, translation_settings
):
    for kind, path in zip(("corpus", "vocabulary"), sample_files, strict=True):
        installation.run(f"import_{kind}", path, "--name", kind)
    settings = tiny_settings | translation_settings | {"tagger.steps": 0, "translation.most": 100}
    installation.run("run", *(f"--set={key}={value}" for key, value in settings.items()))
    page = visit("lead", "admin")
    page.goto("/review/translation/")
    expect(page.locator(CARD)).to_contain_text("Translated back")

    def answer(key):
        pair = shown(page)
        page.keyboard.press(key)
        expect(page.locator("#last")).to_contain_text(f"Saved: {pair[0]}")
        return pair

    accepted, rejected = answer("y"), answer("n")
    page.keyboard.press("e")
    page.locator(CARD).get_by_label("The right translation").fill("另一个名称")
    page.keyboard.press("Enter")
    corrected = answer("o")

    page.get_by_role("link", name="Runs", exact=True).click()
    page.get_by_label("Redo from").select_option("translation")
    page.get_by_role("button", name="Run", exact=True).click()
    finish(page)
    expect(page.locator("#translation-rates")).to_contain_text("Disease or Syndrome")
    ids = concept_ids(page)
    assert ids[accepted[0]] == ids[accepted[1]] and ids[corrected[0]] == ids["另一个名称"]
    assert not {rejected[1], corrected[1]} & ids.keys()
