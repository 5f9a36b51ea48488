import json
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.clerk import KEY
from tests.support.relay import Relay
from tests.support.servers import PATIENCE, Server
from tests.support.store_servers import program

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="package")
def browser():
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="package")
def office(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("office"), api_key=KEY, workers=1) as running:
        yield running


@pytest.fixture
def relay(office):
    yield (running := Relay(office.url))
    running.close()


@pytest.fixture
def visit(browser, office):
    """`visit(bundle)` opens it as a new person would, or in a new tab `beside` another.

    No visit may raise, break the policy, or call another host.
    """
    contexts, faults = [], []

    def open_page(bundle=None, key=KEY, beside=None, through=office, **options):
        if beside is None:
            contexts.append(browser.new_context(**options))
            contexts[-1].set_default_timeout(PATIENCE * 1000)
        page = (beside.context if beside else contexts[-1]).new_page()
        if key:
            page.add_init_script(f"sessionStorage.setItem('unbundle.key', {json.dumps(key)})")
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "beforeunload" else faults.append(dialog))
        page.on("console", lambda line: re.search("Content.Security|Trusted", line.text) and faults.append(line.text))
        page.on("request", lambda call: call.url.removeprefix("blob:").startswith(through.url) or faults.append(call))
        page.goto(f"{through.url}/review#/bundles/{bundle['id']}" if bundle else through.url)
        if bundle and not bundle["password_protected"]:
            expect(page.get_by_role("listbox")).to_be_focused()
        return page

    yield open_page
    for context in contexts:
        context.close()
    for bundle in office.client.get("/bundles").json()["items"]:
        office.client.delete(f"/bundles/{bundle['id']}")
    assert faults == []
