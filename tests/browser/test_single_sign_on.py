import pytest
from playwright.sync_api import expect

from tests.mock_servers import Provider, serving


@pytest.fixture
def provider():
    with serving(Provider()) as mock:
        yield mock


@pytest.fixture
def installation(installation, provider):
    installation.environment |= {
        "TERMLOOM_OIDC_ISSUER": provider.url,
        "TERMLOOM_OIDC_CLIENT_ID": provider.CLIENT,
        "TERMLOOM_OIDC_SECRET": provider.SECRET,
        "TERMLOOM_OIDC_NAME": "Campus",
    }
    return installation


@pytest.mark.once
def test_only_invited_and_linked_people_come_in_through_the_provider(visit, browser, provider):
    lead = visit("lead", "admin")
    site = lead.url

    def arrive(person, address=f"{site}sign-in/"):
        provider.person, page = person, browser.new_context().new_page()
        page.goto(address)
        page.get_by_role("button", name="Continue with Campus").click()
        return expect(page.locator("body"))

    arrive("lead").to_contain_text("Nobody here is linked")
    arrive(None).to_contain_text("Signing in through Campus failed")

    provider.person = "boss"
    lead.locator(".account summary").click()
    lead.get_by_role("button", name="Link Campus").click()
    expect(lead.get_by_role("status")).to_contain_text("connected")
    arrive("boss").to_contain_text("Role: admin")

    lead.goto(f"{site}people/")
    lead.get_by_label("For whom").fill("a namesake")
    lead.get_by_role("button", name="Invite").click()
    link = lead.get_by_label("Link for a namesake").input_value()
    arrive("lead", link).to_contain_text("Role: curator")
    arrive("lead").to_contain_text("lead2")

    lead.reload()
    row = lead.get_by_role("row", name="lead2")
    row.get_by_label("may sign in").uncheck()
    row.get_by_role("button", name="Save").click()
    expect(lead.get_by_role("status")).to_contain_text("Saved")
    arrive("lead").to_contain_text("deactivated")
