"""What a bundle of 1,000 pages costs on the review page, and to correct. All figures are CPU time.

python -m benchmarks.review
"""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import psutil
from playwright.sync_api import Page, expect, sync_playwright

from tests.support.servers import Server
from tests.support.small_bundles import invoices, ranges_of

LENGTHS = [1, 3] * 250
KEYS, FRAMES = 100, 250
FRAME = "new Promise(requestAnimationFrame)"


def main_thread(page: Page) -> Callable[[Callable[[], object]], float]:
    """A function that gives the milliseconds for which an action keeps the page's main thread busy."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(1000 * metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    def cost(action: Callable[[], object]) -> float:
        before = spent()
        action()
        return spent() - before

    return cost


def on_the_page(server: Server, bundle_id: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 860})
        page.goto(f"{server.url}/review")
        expect(page.get_by_role("rowheader")).to_be_visible()
        cost = main_thread(page)

        def open_bundle() -> None:
            with page.expect_response("**/preview*"):
                page.evaluate("id => location.hash = `#/bundles/${id}`", bundle_id)
            page.evaluate(FRAME)

        def press_keys() -> None:
            for key in "nj" * (KEYS // 2):
                page.keyboard.press(key)
                page.evaluate(FRAME)

        scroll = f"async () => {{ for (let n = 0; n < {FRAMES}; n++) {{ grid.scrollTop = n * 192; await {FRAME}; }} }}"
        print(f"Opening it: {cost(open_bundle):.0f} ms")
        print(f"A key, with its frame: {cost(press_keys) / KEYS:.1f} ms")
        print(f"A frame that scrolls by one row: {cost(lambda: page.evaluate(scroll)) / FRAMES:.1f} ms")


def service_seconds(server: Server) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in [psutil.Process(server.process.pid), *server.children()])


def corrections(server: Server, bundle_id: str) -> None:
    ranges = server.bundle(bundle_id)["ranges"]
    joined = [[0, ranges[1][1]], *ranges[2:]]
    for name, correction in {
        "Confirming it as it is": {"ranges": ranges},
        "Correcting one field": {"ranges": ranges, "documents": [{"issuer": "Acme"}] + [{}] * (len(ranges) - 1)},
        "Joining two documents": {"ranges": joined},
        "Changing every document": {"ranges": ranges_of(*[5] * (sum(LENGTHS) // 5))},
    }.items():
        before = service_seconds(server)
        server.client.put(f"/bundles/{bundle_id}/ranges", json=correction).raise_for_status()
        print(f"{name}: {service_seconds(server) - before:.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), workers=1) as server:
        pdf, before = invoices(*LENGTHS), service_seconds(server)
        bundle = server.split(pdf, max_pages=2).raise_for_status().json()
        print(f"Splitting it into {len(bundle['ranges'])} documents: {service_seconds(server) - before:.2f} s")
        on_the_page(server, bundle["id"])
        corrections(server, bundle["id"])


if __name__ == "__main__":
    main()
