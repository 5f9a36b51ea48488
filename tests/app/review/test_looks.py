import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.clerk import DOUBTFUL, PDF, button, drop, press


@pytest.mark.parametrize(("scheme", "width", "dialogs"), [("light", 1280, "?m"), ("dark", 360, "v")])
def test_axe_finds_no_fault_and_nothing_scrolls_sideways(visit, office, scheme, width, dialogs):
    def check(**only):
        results = Axe().run(page, **only)
        assert results.violations_count == 0, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page = visit(office.split(PDF, **DOUBTFUL).json(), color_scheme=scheme, viewport={"width": width, "height": 720})
    check()
    button(page, "Confirm").hover()
    check(context=".bar")
    for key in dialogs:
        press(page, key)
        expect(page.get_by_role("dialog")).to_be_visible()
        check(context="dialog")
        press(page, "Escape")
        expect(page.locator("dialog")).to_have_count(0)
    page.get_by_role("link", name="Bundles").click()
    drop(page, "notes.pdf", b"words")
    expect(page.get_by_role("rowheader")).to_be_visible()
    expect(page.get_by_text("Refused", exact=True)).to_be_visible()
    check()


def test_both_pages_are_in_view_in_half_a_laptop_screen(visit, office):
    page = visit(office.split(PDF, **DOUBTFUL).json(), viewport={"width": 640, "height": 720})
    expect(pictures := page.locator(".sheet > img")).to_have_count(2)
    for picture in pictures.all():
        expect(picture).to_have_js_property("naturalWidth", 1000)
        box = picture.bounding_box()
        assert box["height"] > 240
        assert box["y"] + box["height"] <= 720
