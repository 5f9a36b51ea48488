import io
import re

import pikepdf
import pytest
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas

from model.head.reasons import REASONS
from tests.support.clerk import DOUBTFUL, PDF, button, chosen, downloaded, drop, field, press, reload, told
from tests.support.small_bundles import encrypted, invoices, page_texts, ranges_of, unzipped

MARKUP = "<img src=x onerror=alert(1)>"


def test_bundle_is_corrected_confirmed_and_downloaded_by_keyboard_alone(visit, office):
    bundle, following = (office.split(PDF, filename=name, **DOUBTFUL).json() for name in ("one.pdf", "two.pdf"))
    page = visit(bundle)
    expect(chosen(page)).to_have_accessible_name(re.compile("Page 2 starts document 2.*Forced.*longer than the max"))
    expect(page.locator(".why")).to_contain_text(REASONS["max_pages"])
    expect(page.locator(".sheet > img").last).to_have_js_property("naturalWidth", 1000)
    press(page, "j", "n", "j", "n")
    expect(chosen(page)).to_have_accessible_name(re.compile("Page 6 "))
    expect(page.locator("#doubts")).to_have_text("1 doubt left")
    press(page, "a", "Home", "z")
    expect(chosen(page)).to_have_accessible_name(re.compile("Page 6 .*Forced"))
    press(page, "Space")
    expect(page.get_by_role("status")).to_have_text("Joined between pages 5 and 6. 3 documents, 0 doubts left.")
    press(page, "z", "Shift+Z", "d")
    told(page, "Nothing was downloaded, because the files do not have your changes yet")

    press(page, "Control+Enter")
    expect(page.get_by_role("alert")).to_have_text("Confirmed as 3 documents.")
    manifest, _ = unzipped(downloaded(page, lambda: press(page, "d"))[1])
    assert (manifest["ranges"], manifest["confirmed"]) == (ranges_of(2, 1, 3), True)
    press(page, "Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(following["filename"])


def test_clicks_cut_and_join_work_survives_a_reload_and_a_double_click_stays(visit, office):
    bundle, _ = (office.split(PDF, **DOUBTFUL).json() for _ in range(2))
    page = visit(bundle)
    gap = page.locator("#page-4 .gap")
    gap.click()
    expect(page.locator(".verdict h2")).to_contain_text("Cut between pages 4 and 5")
    gap.click()
    page.locator("#page-5").click()
    button(page, "Join").click()
    reload(page)
    expect(page.locator("#totals")).to_have_text("6 pages · 4 documents · 2 changes to confirm")

    place = button(page, "Confirm").bounding_box()
    button(page, "Confirm").click()
    expect(page.get_by_role("alertdialog")).to_contain_text("1 doubt will stay as shown")
    button(page, "Confirm anyway").click()
    told(page, "Confirmed as 4 documents.")
    assert button(page, "Confirmed").bounding_box() == place
    page.mouse.dblclick(place["x"] + 20, place["y"] + 10)
    page.locator("#page-4").click()
    name, part = downloaded(page, button(page, "Download document 4").click)
    assert (name, page_texts(part)) == ("scan-004.pdf", page_texts(PDF)[3:])
    assert (page.url.endswith(bundle["id"]), office.bundle(bundle["id"])["revision"]) == (True, 2)


def test_details_are_typed_and_pages_swapped_turned_left_out_and_put_back(visit, office):
    pdf = invoices(2, 0, 2, 1)
    bundle = office.split(pdf, ranges="[[0,3],[3,5],[5,6]]", blank_pages="drop").json()
    page = visit(bundle)
    press(page, "e")
    page.keyboard.type("Time sheet")
    field(page, "Date").fill("2026-02-27")
    field(page, "File name").fill("Hours/Week 9")
    press(page, "Escape", "ArrowRight", "r", "m")
    page.get_by_role("combobox", name="Where").select_option("swap")
    page.get_by_role("dialog").get_by_role("spinbutton").fill("2")
    press(page, "Enter")
    expect(chosen(page)).to_contain_text("5 · in document 1")
    page.locator("#page-2").click()
    button(page, "Put page 3 back").click()
    press(page, "End", "x")
    expect(page.locator(".why")).to_contain_text("Page 6 is left out or moved, so it makes no document.")
    reload(page)
    button(page, "Confirm").click()
    told(page, "Confirmed as 2 documents. Page 6 is left out or moved, so it makes no document.")

    manifest, parts = unzipped(downloaded(page, button(page, "Download").click)[1])
    # pdfium gives the lines of a turned page in another order.
    texts = [sorted(text.split()) for text in page_texts(pdf)]
    assert {name: [texts.index(sorted(text.split())) for text in page_texts(part)] for name, part in parts.items()} == {
        "scan-001.pdf": [0, 4, 2],
        "Hours/Week 9.pdf": [3, 1],
    }
    assert manifest["turns"] == [{"page": 4, "degrees": 90}]
    assert [manifest["documents"][1][name] for name in ("kind", "date")] == ["time_sheet", "2026-02-27"]
    page.locator("#page-3").click()
    button(page, "These are right").click()
    press(page, "Control+Enter")
    expect(button(page, "Confirmed")).to_be_visible()
    taught = office.admin.get(f"/admin/examples/{bundle['id']}").json()["fields"]
    assert (taught[0], taught[1]["kind"], taught[1]["reference"]) == ({}, "time_sheet", "INV-7174")


def test_doubt_after_a_blank_back_shows_the_last_printed_page_and_acts_at_full_size(visit, office):
    page = visit(office.split(invoices(1, 0, 3), max_pages=2, cut_before=[2]).json())
    page.locator("#page-2").click()
    expect(page.locator("figcaption")).to_contain_text(["Page 1 · document 1", "Page 3 · document 2"])
    press(page, "v", "+")
    full = page.get_by_role("dialog")
    expect(full.locator("img")).to_have_count(2)
    page.locator("#zoom-pages").evaluate("pages => pages.scrollTo(200, 300)")
    expect(page.locator("#zoom-pages")).to_have_js_property("scrollLeft", 200)
    press(page, "n")
    expect(full.get_by_role("heading")).to_contain_text("Cut between")
    expect(page.locator("#zoom-pages")).to_have_js_property("scrollTop", 0)
    expect(full.locator("figcaption").last).to_contain_text("document 3")
    button(full, "Join").click()
    press(page, "Escape")
    expect(page.locator("#totals")).to_contain_text("2 documents · 1 change")


def test_changed_key_is_marked_on_pages_that_lie_sideways_and_splitting_again_offers_it(visit, office):
    canvas = Canvas(pdf := io.BytesIO(), pagesize=(842, 595))
    for number, sheet in [(14404, 1), (14404, 2), (14411, 1), (14418, 2), (14418, 1), (14411, 2), (14425, 1)]:
        canvas.translate(842, 0)
        canvas.rotate(90)
        canvas.drawString(50, 780, f"Employee No: {number}")
        canvas.drawString(50, 700, "Payslip for March, with basic pay and overtime")
        canvas.drawString(270, 30, f"Page {sheet} of 2" if number != 14425 else "Page 1 of 1")
        canvas.showPage()
    canvas.save()
    page = visit(office.split(pdf.getvalue(), method="every", every=2).json())
    page.locator("#page-3").click()
    expect(page.locator(".concern")).to_contain_text("Pages 3 and 4 carry different")
    press(page, "v")
    sheet = page.locator("#zoom .sheet").last

    def marked():
        """The middle of the mark, as shares of the picture's width and height."""
        expect(sheet.locator("img")).to_be_visible()
        whole, mark = sheet.bounding_box(), sheet.locator(".evidence").first.bounding_box()
        return [(mark[at] + mark[size] / 2 - whole[at]) / whole[size] for at, size in (("x", "width"), ("y", "height"))]

    assert marked() == pytest.approx([0.07, 0.82], abs=0.03)
    press(page, "r")
    assert marked() == pytest.approx([0.18, 0.07], abs=0.03)
    press(page, "Escape")
    button(page, "Split again").click()
    page.get_by_role("dialog").get_by_role("combobox").select_option("dynamic")
    button(page, "Employee No").click()
    button(page.get_by_role("dialog"), "Split again").click()
    told(page, "Split again into")
    press(page, "Home")
    expect(field(page, "Key")).to_have_value("14404")


def test_result_of_the_first_release_is_shown_with_the_doubts_of_its_boundaries(visit, office):
    bundle = office.split(PDF, **DOUBTFUL).json()
    kept = ("range", "filename", "confidence", "dropped_pages", "title", "date", "reference")
    released = {name: bundle[name] for name in bundle.keys() - {"moves", "turns", "empty_pages", "keys"}}
    released["documents"] = [{name: entry[name] for name in kept} for entry in bundle["documents"]]
    page = visit()
    page.route(f"{office.url}/bundles/{bundle['id']}", lambda route: route.fulfill(json=released))
    page.get_by_role("link", name="scan.pdf").click()
    expect(page.locator("#doubts")).to_have_text("3 doubts left")
    press(page, "j", "n", "a", "a", "Control+Enter")
    told(page, "Confirmed as 5 documents.")


def test_keys_act_after_a_click_and_in_another_alphabet(visit, office):
    page = visit(office.split(PDF, **DOUBTFUL).json())
    button(page, "Next doubt").click()
    press(page, "Space")
    expect(page.locator(".verdict h2")).to_contain_text("Pages 4 and 5 are joined")
    page.get_by_role("listbox").dispatch_event("keydown", {"key": "с", "code": "KeyC"})
    expect(page.locator(".verdict h2")).to_contain_text("Cut between pages 4 and 5")
    button(page, "Previous doubt").click()
    press(page, "ArrowDown")
    expect(chosen(page)).to_have_attribute("aria-posinset", "5")
    press(page, "g", "ArrowDown")
    expect(chosen(page)).to_have_attribute("aria-posinset", "4")


def test_bundle_is_split_again_from_the_page_and_then_deleted(visit, office):
    page = visit(bundle := office.split(invoices(2, 0, 2), ranges="[[0,5]]").json())
    button(page, "Split again").click()
    page.get_by_role("dialog").get_by_role("combobox").first.select_option("page-number")
    field(page, "Leave out blank pages").check()
    button(page.get_by_role("dialog"), "Split again").click()
    told(page, "Split again into 2 documents.")
    expect(page.locator("#page-2")).to_contain_text("left out")
    button(page, "Delete this bundle").click()
    button(page, "Delete").click()
    expect(page.get_by_text("Nothing needs review.")).to_be_visible()
    page.goto(f"{office.url}/review#/bundles/{bundle['id']}")
    told(page, "This bundle is gone")


def test_protected_bundle_asks_for_its_password_and_can_leave_the_queue_without(visit, office):
    first, second = (office.split(encrypted(PDF, "sécret"), password="sécret", **DOUBTFUL).json() for _ in range(2))
    page = visit(first)
    field(page, "Password").fill("guess")
    press(page, "Enter")
    told(page, "That password does not open this file.")
    field(page, "Password").fill("sécret")
    press(page, "Enter")
    expect(page.locator(".sheet > img").last).to_have_js_property("naturalWidth", 1000)
    press(page, "j", "n", "j", "n", "j", "Control+Enter")
    told(page, "Confirmed as 3 documents.")
    assert "cret" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")

    press(page, "Control+Enter")
    button(page, "Cancel").click()
    told(page, "cannot be shown without its password")
    press(page, "a", "a", "a", "Control+Enter")
    told(page, "Confirmed as 6 documents.")
    assert not office.bundle(second["id"])["needs_review"]


def test_text_from_documents_and_file_names_stays_text(visit, office):
    canvas = Canvas(pdf := io.BytesIO())
    canvas.drawString(50, 780, MARKUP)
    canvas.save()
    page = visit()
    drop(page, f"{MARKUP}.pdf", pdf.getvalue())
    page.get_by_role("link", name=f"{MARKUP}.pdf").click()
    field(page, "Issuer").fill(MARKUP)
    press(page, "Control+Enter")
    expect(button(page, "Confirmed")).to_be_visible()
    expect(chosen(page)).to_contain_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0


def test_a_thousand_pages_cost_no_more_elements_or_pictures_than_those_in_sight(visit, office):
    with pikepdf.new() as long:
        for _ in range(1000):
            long.add_blank_page()
        long.save(pdf := io.BytesIO())
    page = visit(office.split(pdf.getvalue(), ranges="[[0,500],[500,1000]]").json())
    pictures = []
    page.on("request", lambda call: "/preview" in call.url and pictures.append(call.url))
    expect(chosen(page)).to_be_in_viewport()
    page.get_by_role("listbox").evaluate("grid => grid.scrollTop = 0")
    expect(page.locator(".page").first).to_have_attribute("aria-posinset", "1")
    expect(chosen(page)).to_have_attribute("aria-posinset", "501")
    press(page, "g", "9", "9", "9", "Enter", "c", "End")
    expect(chosen(page)).to_have_accessible_name("Page 1000 continues document 3.")
    expect(chosen(page)).to_be_in_viewport()
    expect(chosen(page).locator("img")).to_have_js_property("naturalWidth", 200)
    assert page.locator(".page").count() < 40
    assert len(pictures) < 100
