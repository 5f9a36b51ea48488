import base64
import io
import json
import re

import pikepdf
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from reportlab.pdfgen.canvas import Canvas

from model.head.reasons import REASONS
from tests.support.servers import PATIENCE, Server
from tests.support.small_bundles import archive_texts, encrypted, invoices, page_texts, ranges_of, unzipped
from tests.support.store_servers import program

KEY = "key-for-the-page"
PDF = invoices(2, 1, 3)
# Whatever the model thinks, the boundaries before pages 2 and 3 are settled, and the limit cuts every other one.
DOUBTFUL = {"max_pages": 1, "cut_before": [2, 3]}
MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def office(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("office"), api_key=KEY, workers=1) as running:
        yield running


@pytest.fixture
def visit(browser, office):
    """`visit(bundle)` opens it as a new person would. No visit may raise, break the policy, or call another host."""
    contexts, faults = [], []

    def open_page(bundle=None, key=KEY, **options):
        contexts.append(context := browser.new_context(**options))
        context.set_default_timeout(PATIENCE * 1000)
        if key:
            context.add_init_script(f"sessionStorage.setItem('unbundle.key', {json.dumps(key)})")
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda line: re.search("Content.Security|Trusted", line.text) and faults.append(line.text))
        page.on("request", lambda call: call.url.removeprefix("blob:").startswith(office.url) or faults.append(call))
        page.goto(f"{office.url}/review#/bundles/{bundle['id']}" if bundle else f"{office.url}/review")
        if bundle:
            expect(page.get_by_role("listbox")).to_be_focused()
        return page

    yield open_page
    for context in contexts:
        context.close()
    for bundle in office.client.get("/bundles").json()["items"]:
        office.client.delete(f"/bundles/{bundle['id']}")
    assert faults == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def chosen(page):
    return page.get_by_role("option", selected=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def drop(page, name, content):
    script = """([name, content]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
    }"""
    page.evaluate(script, [name, base64.b64encode(content).decode()])


def downloaded(page, action):
    with page.expect_download() as waiting:
        action()
    return waiting.value.suggested_filename, waiting.value.path().read_bytes()


def test_files_are_public_under_a_strict_policy(office):
    anyone = office.connect()
    policy = anyone.get("/review").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert not re.search(r"unsafe|\*|http", policy)
    assert anyone.get("/review/main.js").headers["content-type"].startswith("text/javascript")
    assert anyone.get("/review/routes.py").status_code == 404


def test_page_asks_for_the_key_until_it_is_right_and_can_forget_it(visit, office):
    office.split(PDF, **DOUBTFUL)
    page = visit(key=None)
    page.get_by_label("API key").fill("guess")
    press(page, "Enter")
    expect(page.get_by_text("That key is wrong.")).to_be_visible()
    page.get_by_label("API key").fill(KEY)
    press(page, "Enter")
    expect(page.get_by_role("link", name="scan.pdf")).to_be_visible()
    page.reload()
    button(page, "Forget the key").click()
    expect(page.get_by_label("API key")).to_be_visible()


def test_dropped_files_are_split_or_refused_with_the_cause(visit, office):
    page = visit()
    page.get_by_label("blank pages").check()
    drop(page, "notes.pdf", b"words")
    drop(page, "Posteingang März.pdf", invoices(2, 0, 1))
    uploads = page.get_by_role("region", name="Just added")
    expect(uploads.get_by_text("not a PDF")).to_be_visible()
    uploads.get_by_role("link", name="Posteingang März.pdf").click()
    expect(page.get_by_role("option").nth(2)).to_contain_text("left out")
    name, archive = downloaded(page, button(page, "Download").click)
    assert (name, len(archive_texts(archive))) == ("Posteingang März.zip", 3)


def test_queue_lists_the_least_sure_first_and_deletes_after_asking(visit, office):
    results = [office.split(invoices(n, 4), filename=f"{n}.pdf", max_pages=3).json() for n in (1, 5, 4)]
    names = [result["filename"] for result in sorted(results, key=lambda result: result["confidence"])]
    office.split(PDF, filename="sure.pdf", ranges="[[0,6]]")
    page = visit()
    expect(page.get_by_role("rowheader")).to_have_text(names)
    page.get_by_role("link", name="All bundles").click()
    button(page, "Delete sure.pdf").click()
    button(page, "Delete").click()
    expect(page.get_by_role("rowheader")).to_have_text(["4.pdf", "5.pdf", "1.pdf"])
    assert office.client.get("/bundles").json()["total"] == 3


def test_bundle_is_corrected_confirmed_and_downloaded_by_keyboard_alone(visit, office):
    bundle, following = (office.split(PDF, filename=name, **DOUBTFUL).json() for name in ("one.pdf", "two.pdf"))
    page = visit(bundle)
    expect(chosen(page)).to_have_accessible_name(re.compile("Page 2 starts document 2.*Forced.*longer than the max"))
    expect(page.get_by_role("listitem").first).to_have_text(REASONS["max_pages"])
    expect(page.locator("#spread img").last).to_have_js_property("naturalWidth", 1000)
    press(page, "j", "n", "j", "n")
    expect(chosen(page)).to_have_accessible_name(re.compile("Page 6 "))
    expect(page.locator("#doubts")).to_have_text("1 doubt left")
    press(page, "c", "Home", "z")
    expect(chosen(page)).to_have_accessible_name(re.compile("Page 6 .*Forced"))
    press(page, "Space", "z", "Shift+Z")
    expect(page.get_by_role("status")).to_have_text("Joined between pages 5 and 6. 3 documents, 0 doubts left.")
    expect(button(page, "Download")).to_be_disabled()

    press(page, "Control+Enter")
    expect(page.get_by_role("alert")).to_have_text("Confirmed as 3 documents.")
    manifest, _ = unzipped(downloaded(page, lambda: press(page, "d"))[1])
    assert (manifest["ranges"], manifest["confirmed"]) == (ranges_of(2, 1, 3), True)
    press(page, "Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(following["filename"])


def test_clicks_cut_and_join_and_unconfirmed_work_survives_a_reload(visit, office):
    bundle = office.split(PDF, **DOUBTFUL).json()
    page = visit(bundle)
    gaps = page.locator(".gap")
    gaps.nth(4).click()
    expect(page.locator("#gap-title")).to_have_text("Cut between pages 4 and 5")
    gaps.nth(4).click()
    page.get_by_role("option").nth(5).click()
    button(page, "Join").click()
    page.reload()
    expect(page.locator("#totals")).to_have_text("6 pages · 4 documents · 2 changes to confirm")

    button(page, "Confirm").click()
    expect(page.get_by_role("alertdialog")).to_contain_text("1 doubt will stay as shown")
    button(page, "Confirm anyway").click()
    expect(button(page, "Next bundle")).to_be_visible()
    assert office.bundle(bundle["id"])["ranges"] == ranges_of(1, 1, 1, 3)
    page.get_by_role("option").nth(4).click()
    name, part = downloaded(page, button(page, "Download document 4").click)
    assert (name, page_texts(part)) == ("scan-004.pdf", page_texts(PDF)[3:])


def test_second_editor_is_told_shown_the_difference_and_overwrites_nothing(visit, office):
    bundle = office.split(PDF, ranges="[[0,3],[3,6]]").json()
    first, second, returning = visit(bundle), visit(bundle), visit(bundle)
    press(returning, "End", "c")
    press(second, "End", "c")
    press(first, "ArrowLeft", "c", "Control+Enter")
    expect(first.get_by_role("alert")).to_have_text("Confirmed as 3 documents.")
    press(second, "Control+Enter")
    returning.reload()
    for page in (second, returning):
        expect(page.get_by_role("alert")).to_contain_text(re.compile("Someone else.*not saved.*in 2 places"))
        expect(page.locator("#gap-state")).to_have_text("You had no cut here.")
    assert office.bundle(bundle["id"])["ranges"] == ranges_of(2, 1, 3)

    press(second, "c", "n", "c", "Control+Enter")
    expect(second.get_by_role("alert")).to_have_text("Confirmed as 4 documents.")
    assert office.bundle(bundle["id"])["ranges"] == ranges_of(2, 1, 2, 1)


def test_failed_confirmation_keeps_the_changes_for_another_try(visit, office):
    page = visit(office.split(PDF, ranges="[[0,6]]").json())
    page.route("**/ranges", lambda route: route.abort(), times=1)
    press(page, "c", "Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    press(page, "Control+Enter")
    expect(page.get_by_role("alert")).to_have_text("Confirmed as 2 documents.")


def test_text_from_documents_and_file_names_stays_text(visit, office):
    canvas = Canvas(pdf := io.BytesIO())
    canvas.setFontSize(24)
    canvas.drawString(50, 780, MARKUP)
    canvas.setFontSize(10)
    for line in range(20):
        canvas.drawString(50, 700 - 14 * line, "The goods were delivered as agreed, and the account is settled.")
    canvas.save()
    page = visit()
    drop(page, f"{MARKUP}.pdf", pdf.getvalue())
    page.get_by_role("link", name=f"{MARKUP}.pdf").click()
    expect(page.get_by_role("option")).to_contain_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0


def test_protected_and_missing_bundles_say_why_they_cannot_be_edited(visit, office):
    page = visit(office.split(encrypted(PDF, "secret"), password="secret", **DOUBTFUL).json())
    expect(page.get_by_role("alert")).to_contain_text("needs a password")
    expect(button(page, "Join")).to_be_disabled()
    page.goto(f"{office.url}/review#/bundles/0123")
    expect(page.get_by_role("alert")).to_contain_text("No bundle has this id")


def test_a_thousand_pages_cost_no_more_elements_or_pictures_than_those_in_sight(visit, office):
    with pikepdf.new() as long:
        for _ in range(1000):
            long.add_blank_page()
        long.save(pdf := io.BytesIO())
    page = visit(office.split(pdf.getvalue(), ranges="[[0,500],[500,1000]]").json())
    pictures = []
    page.on("request", lambda call: "/preview" in call.url and pictures.append(call.url))
    page.get_by_role("listbox").evaluate("grid => grid.scrollTop = 0")
    expect(page.get_by_role("option").first).to_have_attribute("aria-posinset", "1")
    expect(chosen(page)).to_have_attribute("aria-posinset", "501")
    press(page, "g", "9", "9", "9", "Enter", "c", "End")
    expect(chosen(page)).to_have_accessible_name("Page 1000 continues document 3.")
    expect(chosen(page)).to_be_in_viewport()
    expect(chosen(page).locator("img")).to_have_js_property("naturalWidth", 200)
    assert page.get_by_role("option").count() < 40
    assert len(pictures) < 100


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_no_fault_and_nothing_scrolls_sideways(visit, office, scheme, width):
    def check():
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page = visit(office.split(PDF, **DOUBTFUL).json(), color_scheme=scheme, viewport={"width": width, "height": 720})
    check()
    press(page, "?")
    check()
    press(page, "Escape")
    page.get_by_role("link", name="Bundles").click()
    drop(page, "notes.pdf", b"words")
    expect(page.get_by_role("rowheader")).to_be_visible()
    expect(page.get_by_text("Refused", exact=True)).to_be_visible()
    check()
