import re

import httpx
import pytest
from playwright.sync_api import expect

from fieldlore import Client
from tests.browser import CHROMIUM, chromium, signed_in, visit
from tests.system.running import eventually

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
expect.set_options(timeout=60_000)

BAN = "Never fail over while replica lag is above 60 seconds, unless the primary's storage is lost."
SLY = "<img src=x onerror=alert(1)><script>alert(2)</script>"
PLACES = (
    "monitor review review?tab=inbox libraries libraries?tab=cases libraries?tab=glossary records records?tab=interview"
)
PLACES += " ask audit learning learning?tab=evaluation"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser, system):
    opened = signed_in(browser, system.client)
    yield opened
    opened.context.close()
    assert opened.faults == []


def statuses(system, field):
    return {each["statement"]: each["status"] for each in system.client.assets(field=field)}


def test_from_an_upload_through_review_a_question_and_feedback_to_a_moving_chart_and_the_trail(system, page, field):
    visit(page, "records")
    page.get_by_label("field").select_option(field)
    dropped = page.evaluate_handle(
        "text => { const moved = new DataTransfer(); moved.items.add(new File([text], 'failover.md')); return moved }",
        f"# Failover 🚒🚒\n\nThe orders database has one replica.\n\n{BAN}",
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    expect(page.get_by_role("row", name="failover.md").first).to_contain_text("1 asset")

    visit(page, f"review?field={field}")
    expect(page.locator(".page mark[data-role=trigger]")).to_contain_text("replica lag is above 60 seconds")
    expect(page.locator(".page mark[data-role=exception]")).to_contain_text("storage is lost")
    assert "".join(page.locator(".page mark").all_inner_texts()) == BAN
    page.keyboard.press("a")
    expect(page.get_by_text("Nothing awaits review here")).to_be_visible()
    eventually(lambda: statuses(system, field) == {BAN: "active"})

    visit(page, "ask")
    page.get_by_label("field").select_option(field)
    page.get_by_label("Question").fill("Can I fail over now?")
    page.get_by_label("Question").press("Enter")
    page.get_by_role("button", name="Yes").first.click()
    expect(page.get_by_text(re.compile(r"Given: .*Yes"))).to_be_visible()
    page.get_by_role("button", name="[1] Source").click()
    expect(page.get_by_role("dialog")).to_contain_text("The orders database has one replica.")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Right", exact=True).click()
    trail = page.get_by_role("link", name="Audit trail").get_attribute("href")

    page.get_by_role("link", name="See its confidence").click()
    expect(page.get_by_role("img", name="Confidence: 0.60 at score 1")).to_be_visible()
    page.context.set_offline(True)
    expect(page.get_by_text("The connection is lost")).to_be_visible()
    system.client.score({"agent": "console", "field": field, "pass_rate": 0})
    page.context.set_offline(False)
    expect(page.get_by_role("img", name="Confidence: 0.48 at score 2")).to_be_visible()
    expect(page.get_by_text("The connection is lost")).to_be_hidden()

    visit(page, trail[1:])
    assert page.locator(".node small").all_text_contents() == ["answer", "asset", "review", "extraction", "record"]
    expect(page.locator(".node[data-type=record]")).to_contain_text("failover.md")
    visit(page, "audit")
    expect(page.locator(".stat", has_text="active")).not_to_have_text("active0")
    page.get_by_label("Time").press("Home")
    expect(page.get_by_text("None was active yet.")).to_be_visible()


def test_keys_reject_undo_edit_and_decide_many(system, page, field):
    said = ["Never oil the belt.", "Always wear gloves at the kiln.", "Never lend your badge to a visitor."]
    system.client.publish_content("\n\n".join(said), field=field, wait=True)
    visit(page, f"review?field={field}")
    first = page.locator(".statement").inner_text()
    page.keyboard.press("r")
    assert page.locator(".statement").inner_text() != first  # without waiting for the server
    page.keyboard.press("u")
    expect(page.locator(".statement")).to_have_text(first)
    assert set(statuses(system, field).values()) == {"candidate"}
    page.keyboard.press("e")
    page.get_by_label("Statement").fill(edited := f"{first} Ask a supervisor.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".statement")).to_have_text(edited)
    page.keyboard.press("m")
    page.get_by_role("checkbox", name=edited).uncheck()
    page.get_by_role("dialog").get_by_role("button", name="Approve").click()
    eventually(lambda: sorted(statuses(system, field).values()) == ["active", "active", "candidate"])
    expect(page.locator(".statement")).to_have_text(edited)
    system.client.revise(system.client.assets(field=field, status="candidate")[0]["asset_id"], statement="Never mind.")
    page.keyboard.press("a")
    expect(page.get_by_text("Not saved")).to_be_visible()
    expect(page.locator(".statement")).to_have_text("Never mind.")


def test_a_dispute_shows_both_sides_and_one_key_settles_it(system, page, field):
    for who, torque in (("ana", 40), ("bo", 60)):
        system.client.publish_content(
            f"Always torque the flange bolts to {torque} Nm.", field=field, practitioner=who, wait=True
        )
    visit(page, f"review?field={field}")
    expect(page.locator(".statement")).to_have_count(2)
    winner = page.locator(".statement").first.inner_text()
    page.keyboard.press("a")
    expect(page.get_by_text("Nothing awaits review here")).to_be_visible()
    assert statuses(system, field).pop(winner) == "active" and "rejected" in statuses(system, field).values()


def test_markup_in_a_record_or_a_name_stays_text_on_every_page_which_also_fits_a_phone(system, page, field):
    about = {"field": field, "practitioner": SLY, "wait": True}
    record = system.client.publish_content(
        f"Never paste {SLY} into the admin page.", f"{SLY.replace('/', '')}.txt", **about
    )
    (asset,) = system.client.assets(field=field)
    visit(page, f"review?field={field}")
    expect(page.locator(".page")).to_contain_text(SLY)
    system.client.review("approve", asset["asset_id"], reviewer=SLY, reason=SLY)
    asked = system.client.ask(f"Can I paste {SLY} into the admin page?", field=field, agent=SLY)
    system.client.report_outcome(asked["interaction_id"], 0)
    own = [
        f"libraries?asset={asset['asset_id']}",
        f"libraries?case={asset['evidence'][0]['case_id']}",
        f"monitor?only={field}",
    ]
    own += [f"audit?trace={each}" for each in (asked["interaction_id"], record["record_id"])]
    page.set_viewport_size({"width": 390, "height": 800})
    for place in (*own, *PLACES.split()):
        visit(page, place)
        expect(page.locator(".loading")).to_have_count(0)
        assert place not in own or SLY in page.locator("main").inner_text(), place
        assert page.locator("main :is(img, script, [role=alert])").count() == 0, place
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, place


def test_a_link_works_once_a_session_ends_with_its_token_and_another_site_can_do_nothing(system, browser):
    issued = system.client.issue_token("dana", "reviewer")
    link = Client(system.url, issued["token"]).console_link()
    first, second = (browser.new_context().new_page() for _ in range(2))
    policy = first.goto(link).headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    expect(first.locator("#account")).to_contain_text("dana")
    second.goto(link)
    expect(second.get_by_role("alert")).to_contain_text("has been used")
    assert "login" not in first.url and first.context.cookies() == []  # so a form on another site carries no credential
    session = first.evaluate("JSON.parse(localStorage.session).token")
    for token, status in ((session, 403), (session[:-1] + "x", 401)):
        assert system.http.get("/v1/tokens", headers={"Authorization": f"Bearer {token}"}).status_code == status
    asking = {"Origin": "http://127.0.0.1:1", "Access-Control-Request-Method": "POST"}
    assert (
        "access-control-allow-origin"
        not in httpx.options(f"{system.url}/v1/reviews", headers=asking, trust_env=False).headers
    )
    system.client.revoke_token(issued["token_id"])
    expect(first.get_by_role("heading", name="Sign in")).to_be_visible()
    second.get_by_label("Token").fill(system.token)
    second.keyboard.press("Enter")
    expect(second.get_by_role("heading", name="Monitor")).to_be_visible()
