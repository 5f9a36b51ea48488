"""Adding files, finding bundles, keys and teaching."""

import re
from datetime import UTC, datetime

from playwright.sync_api import expect

from app.schemas.learning import ModelVersion, Retraining
from tests.support.clerk import DOUBTFUL, KEY, PDF, button, choose, chosen, downloaded, drop, field, press, told
from tests.support.servers import ADMIN_KEY, wait_for
from tests.support.small_bundles import archive_texts, encrypted, invoices, ranges_of
from training.fit.comparison import Comparison, FieldComparison, Measured

SHORT = invoices(1)


def upload_of(page, name):
    return page.get_by_role("region", name="Just added").get_by_role("listitem").filter(has_text=name)


def stored(office):
    return sorted(bundle["filename"] for bundle in office.client.get("/bundles").json()["items"])


def test_files_are_public_under_a_strict_policy(office):
    anyone = office.connect()
    assert anyone.get("/").headers["location"] == "review"
    policy = anyone.get("/review").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert not re.search(r"unsafe|\*|http", policy)
    assert anyone.get("/review/vendor/preact.js").headers["content-type"].startswith("text/javascript")
    assert anyone.get("/review/routes.py").status_code == 404


def test_page_asks_for_the_key_until_it_is_right_and_forgets_all_with_it(visit, office):
    bundle = office.split(PDF, **DOUBTFUL).json()
    page = visit(key=None)
    field(page, "API key").fill("guess")
    press(page, "Enter")
    told(page, "That key is wrong.")
    field(page, "API key").fill(KEY)
    press(page, "Enter")
    with page.expect_response("**/preview*") as shown:
        page.get_by_role("link", name="scan.pdf").click()
    shown.value.finished()
    field(page, "Issuer").fill("Private Ltd")
    page.go_back()
    button(page, "Forget the key").click()
    button(page, "Forget it all").click()
    expect(field(page, "API key")).to_be_visible()
    assert bundle["id"] not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    assert page.evaluate("url => fetch(url, {cache: 'force-cache'}).then(got => got.status)", shown.value.url) == 401


def test_every_chosen_file_is_accounted_for_after_a_reload(visit, office, relay):
    page = visit(through=relay)
    relay.cut("POST /bundles", "delay")
    choose(page, {"1.pdf": SHORT})
    wait_for(relay.answered.is_set)
    relay.cut("POST /bundles", "hang")
    choose(page, {"2.pdf": SHORT, "3.pdf": SHORT, "notes.pdf": b"words", "empty.pdf": b""})
    wait_for(lambda: relay.has_cut)
    expect(page.locator("#tally")).to_have_text("Under way: 5")
    expect(page.get_by_text("Nothing needs review")).to_be_hidden()
    page.reload()
    expect(page.locator("#tally .pill")).to_have_text(["Ready: 3", "Refused: 2"])
    assert stored(office) == ["1.pdf", "2.pdf", "3.pdf"]
    expect(page.locator("#uploads li").first).to_contain_text("not a PDF")

    one, two = office.client.get("/bundles").json()["items"][:2]
    office.client.delete(f"/bundles/{one['id']}")
    office.client.put(f"/bundles/{two['id']}/ranges", json={"ranges": [[0, 1]]})
    expect(upload_of(page, one["filename"])).to_contain_text("Deleted")
    expect(upload_of(page, two["filename"])).to_contain_text("Confirmed")
    button(page, "Clear finished").click()
    page.reload()
    expect(page.locator("#tally")).to_have_text("Refused: 2")


def test_broken_upload_makes_one_bundle_and_a_hung_one_holds_up_no_other(visit, office, relay):
    page = visit(through=relay)
    relay.cut("POST /bundles", "hang")
    drop(page, "hung.pdf", SHORT)
    wait_for(lambda: relay.has_cut)
    relay.cut("POST /bundles", "lose")
    drop(page, "broken.pdf", SHORT)
    expect(upload_of(page, "broken.pdf")).to_contain_text("Ready")
    assert (relay.has_cut, stored(office)) == (True, ["broken.pdf"])

    button(page, "Cancel hung.pdf").click()
    expect(upload_of(page, "hung.pdf")).to_contain_text("Not sent")
    page.close()
    page = visit(beside=page, through=relay)
    button(page, "Send hung.pdf again").click()
    expect(upload_of(page, "hung.pdf")).to_contain_text("Ready")
    assert stored(office) == ["broken.pdf", "hung.pdf"]


def test_protected_upload_asks_for_its_password_and_a_late_option_can_be_applied(visit, office):
    page = visit()
    drop(page, "Gehälter.pdf", encrypted(invoices(1, 0, 1), "secret"))
    field(page, "Password of Gehälter.pdf").fill("guess")
    press(page, "Enter")
    expect(upload_of(page, "Gehälter")).to_contain_text("That password does not open this file.")
    field(page, "Password of Gehälter.pdf").fill("secret")
    press(page, "Enter")
    expect(upload_of(page, "Gehälter").get_by_role("link")).to_be_visible()
    field(page, "blank pages").check()
    button(page, "Apply it now").click()
    expect(page.get_by_role("alert")).to_be_hidden()
    upload_of(page, "Gehälter").get_by_role("link").click()
    expect(page.locator("#page-1")).to_contain_text("left out")
    name, archive = downloaded(page, button(page, "Download").click)
    assert (name, len(archive_texts(archive, "secret"))) == ("Gehälter.zip", 2)


def test_lists_are_ordered_counted_and_searched_and_give_downloads(visit, office):
    results = [office.split(invoices(n, 4), filename=f"{n}.pdf", max_pages=3).json() for n in (1, 5, 4)]
    names = [result["filename"] for result in sorted(results, key=lambda result: result["confidence"])]
    office.split(PDF, filename="sure.pdf", ranges=str(ranges_of(2, 1, 3)))
    page = visit()
    expect(page.get_by_role("rowheader")).to_have_text(names)
    tabs = page.get_by_role("navigation", name="Lists").get_by_role("link")
    expect(tabs).to_have_text([re.compile(text) for text in ("review 3", "Confirmed 0", "bundles 4")])
    page.get_by_role("searchbox").fill("inv-7174")
    expect(page.get_by_text("“All bundles” has 1")).to_be_visible()
    tabs.last.click()
    assert len(archive_texts(downloaded(page, button(page, "Download sure.pdf").click)[1])) == 6
    page.get_by_role("link", name="sure.pdf").click()
    expect(chosen(page)).to_have_accessible_name(re.compile("Page 4 starts document 3"))
    page.get_by_role("link", name="Bundles").click()
    button(page, "Delete sure.pdf").click()
    button(page, "Delete").click()
    expect(page.get_by_text("No bundle matches.")).to_be_visible()


def test_teaching_needs_the_admin_key_and_lists_keeps_and_deletes_examples(visit, office):
    bundle = office.split(PDF, filename="lesson.pdf", ranges="[[0,6]]").json()
    office.client.put(f"/bundles/{bundle['id']}/ranges", json={"ranges": ranges_of(2, 1, 3)})
    page = visit()
    page.get_by_role("link", name="Teaching").click()
    field(page, "Admin key").fill(KEY)
    press(page, "Enter")
    told(page, "That key is wrong.")
    field(page, "Admin key").fill(ADMIN_KEY)
    press(page, "Enter")
    expect(page.get_by_role("region", name="Versions")).to_contain_text("In use")
    button(page, "Retrain now").click()
    told(page, "No retraining was started. Retraining needs at least")
    button(page, "Keep lesson.pdf").click()
    expect(page.get_by_role("listitem").filter(has_text="lesson.pdf")).to_contain_text(re.compile("3 documents.*Kept"))
    button(page, "Delete lesson.pdf").click()
    button(page, "Delete").click()
    expect(page.get_by_text("No examples yet.")).to_be_visible()


def test_teaching_shows_a_retraining_before_and_after_and_rolls_back(visit, office):
    # A real retraining takes a minute, so the page is given the answers that the service would make of one.
    def cuts(errors):
        return Measured(boundaries=120, errors=errors, f1=0.9, log_loss=0.1)

    verdict = {"examples": Comparison(cuts(9), cuts(2)), "fields": FieldComparison(40, 12, 3, 0.9, 0.9)}
    now = datetime.now(UTC)
    job = Retraining(id="a", status="done", created_at=now, promoted=True, example_count=8, **verdict)
    [base] = office.admin.get("/admin/models").json()["items"]
    tuned = ModelVersion(version="tuned", active=True, base=False, usable=True, created_at=now)
    models = [tuned.model_dump(mode="json"), base | {"active": False}]
    page = visit(key=ADMIN_KEY)
    page.route("**/admin/retrain?*", lambda route: route.fulfill(json={"items": [job.model_dump(mode="json")]}))
    page.route("**/admin/models", lambda route: route.fulfill(json={"items": models}))
    page.get_by_role("link", name="Teaching").click()
    expect(page.get_by_role("cell")).to_have_text(["120", "9", "2", "40", "12", "3"])
    button(page, f"Use version {base['version']}").click()
    with page.expect_response(f"**/admin/models/{base['version']}/activate") as answer:
        button(page, "Use it").click()
    assert answer.value.json() == {"active": base["version"]}
