"""Two tabs, two people, reloads and broken connections."""

import re

from playwright.sync_api import expect

from tests.support.clerk import PDF, button, field, press, reload, told
from tests.support.servers import PATIENCE, wait_for
from tests.support.small_bundles import ranges_of

HALVES = {"ranges": "[[0,3],[3,6]]"}


def test_each_tab_keeps_its_draft_and_a_clash_stays_until_it_is_settled(visit, office):
    bundle = office.split(PDF, **HALVES).json()
    first = visit(bundle)
    second = visit(bundle, beside=first)
    field(second, "Issuer").fill("Mine Ltd")
    press(second, "Escape", "End", "c")
    press(first, "ArrowLeft", "c")
    reload(second)
    expect(second.locator("#totals")).to_contain_text("3 documents · 2 changes")
    reload(first)
    press(first, "Control+Enter")
    told(first, "Confirmed as 3 documents.")

    press(second, "Control+Enter")
    clash = re.compile("Someone else.*not saved.*in 3 places")
    told(second, clash)
    reload(second)
    expect(second.locator(".concern")).to_have_text("You had no cut here.")
    press(second, "Control+Enter")
    told(second, "First choose between their version and yours.")
    told(second, clash)
    assert office.bundle(bundle["id"])["revision"] == 2

    button(second, "Keep theirs here").click()
    button(second, "Use mine").click()
    press(second, "Control+Enter")
    expect(second.get_by_role("alert")).to_have_text("Confirmed as 4 documents.")
    saved = office.bundle(bundle["id"])
    assert (saved["ranges"], saved["documents"][2]["issuer"]) == (ranges_of(2, 1, 2, 1), "Mine Ltd")
    told(first, "This bundle has been confirmed by someone else.")
    expect(first.locator("#totals")).to_contain_text("4 documents")


def test_draft_of_a_closed_tab_comes_back_and_so_does_one_of_the_first_release(visit, office):
    bundle, other = (office.split(PDF, **HALVES).json() for _ in range(2))
    page = visit(bundle)
    press(page, "End", "c")
    draft = {"revision": 1, "expires": other["expires_at"], "decisions": [[3, False]], "ranges": [[0, 6]]}
    page.evaluate(
        "([key, draft]) => localStorage[key] = JSON.stringify(draft)", [f"unbundle.draft.1.{other['id']}", draft]
    )
    page.close()
    page = visit(bundle, beside=page)
    told(page, "your unconfirmed changes")
    expect(page.locator("#totals")).to_contain_text("3 documents · 1 change")
    page.goto(f"{office.url}/review#/bundles/{other['id']}")
    expect(page.locator("#totals")).to_contain_text("1 document · 1 change")


def test_download_of_what_someone_has_changed_since_gives_a_notice_and_no_file(visit, office):
    page = visit(bundle := office.split(PDF, **HALVES).json())
    downloads = []
    page.on("download", downloads.append)
    # The page must not have noticed by itself.
    page.route("**/bundles?id=*", lambda _route: None)
    office.client.put(f"/bundles/{bundle['id']}/ranges", json={"ranges": ranges_of(1, 5)})
    button(page, "Download document 2").click()
    told(page, "Nothing was downloaded. Someone else has changed scan.pdf.")
    expect(page.locator("#page-1")).to_have_accessible_name(re.compile("starts document 2"))
    assert downloads == []


def test_confirmation_is_saved_once_whatever_becomes_of_the_connection(visit, office, relay):
    page = visit(bundle := office.split(PDF, ranges="[[0,6]]").json(), through=relay)
    relay.cut("PUT", "hang")
    press(page, "c", "Control+Enter")
    wait_for(lambda: relay.has_cut)
    reload(page)
    expect(page.get_by_role("alert")).to_have_text("Confirmed as 2 documents.")

    relay.cut("PUT", "delay")
    field(page, "File name").fill("a:b")
    press(page, "Escape", "End", "c", "Control+Enter")
    assert relay.answered.wait(PATIENCE)
    reload(page)
    expect(page.get_by_role("alert")).to_have_text("Confirmed as 3 documents.")

    relay.cut("PUT", "lose")
    press(page, "End", "m", "1", "Enter")
    expect(page.locator("#page-5")).to_contain_text("in document 1")
    press(page, "Control+Enter")
    told(page, "your changes are kept here. The service does not answer.")
    expect(page.get_by_role("alert")).to_have_text("Confirmed as 2 documents.")
    assert office.bundle(bundle["id"])["revision"] == 4


def test_failures_stay_in_view_while_the_page_goes_on_refreshing(visit, office):
    bundle = office.split(PDF, ranges="[[0,6]]").json()
    page = visit()
    page.route(f"**/bundles/{bundle['id']}", lambda route: route.fulfill(status=503, body="Busy"), times=1)
    page.get_by_role("link", name="All bundles").click()
    button(page, "Delete scan.pdf").click()
    button(page, "Delete").click()
    failure = told(page, "scan.pdf was not deleted.")
    with page.expect_response("**/counts*"):
        page.get_by_role("searchbox").fill("nothing")
    expect(page.get_by_text("No bundle matches.")).to_be_visible()
    expect(failure).to_be_visible()

    page.route("**/preview*", lambda route: route.abort())
    page.route("**/ranges", lambda route: route.abort(), times=1)
    page.goto(f"{office.url}/review#/bundles/{bundle['id']}")
    told(page, "cannot be shown. The service does not answer.")
    press(page, "c", "Control+Enter")
    failure = told(page, "was not confirmed")
    press(page, "End", "c")
    expect(failure).to_be_visible()
    page.unroute("**/preview*")
    press(page, "Control+Enter")
    expect(page.get_by_role("alert")).to_have_text(["Confirmed as 3 documents."])
