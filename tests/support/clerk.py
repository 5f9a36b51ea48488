"""What a person does on the review page."""

import base64

from playwright.sync_api import expect

from tests.support.small_bundles import invoices

KEY = "key-for-the-page"
PDF = invoices(2, 1, 3)
# Whatever the model thinks, the boundaries before pages 2 and 3 are settled, and the limit cuts every other one.
DOUBTFUL = {"max_pages": 1, "cut_before": [2, 3]}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def chosen(page):
    return page.get_by_role("listbox").get_by_role("option", selected=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, name):
    return page.get_by_label(name, exact=True)


def told(page, text):
    """Wait for a message, and give it."""
    expect(message := page.get_by_role("alert").filter(has_text=text)).to_be_visible()
    return message


def reload(page):
    page.reload()
    expect(page.get_by_role("listbox")).to_be_focused()


def drop(page, name, content):
    script = """([name, content]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
    }"""
    page.evaluate(script, [name, base64.b64encode(content).decode()])


def choose(page, files):
    listed = [{"name": name, "mimeType": "application/pdf", "buffer": content} for name, content in files.items()]
    page.locator("input[type=file]").set_input_files(listed)


def downloaded(page, action):
    with page.expect_download() as waiting:
        action()
    return waiting.value.suggested_filename, waiting.value.path().read_bytes()
