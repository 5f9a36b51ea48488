"""Made `0.1.0.tar.xz`: a data folder as release 0.1.0 left it, with what that release answered and was sent.

It drives the release whose checkout is on the path, so run it from there:

    cd CHECKOUT_OF_0.1.0 && PYTHONPATH=. python THIS_FILE

Do not make the file again with a later release: add another beside it. The bundles are generated invoices, and are
kept for a century so that they never expire. Most of the file's size is the retrained model.
"""

import hashlib
import json
import shutil
import tarfile
import tempfile
import time
from pathlib import Path

from tests.mailbag import encrypted, invoices, ranges_of
from tests.serving import Server

EXAMPLES = [(1, 3, 3), (3, 1, 2, 1), (2, 2, 2, 1), (1, 1, 4, 2), (4, 2, 1), (2, 3, 1, 2)]
SENT = {"short": invoices(2, 1, 3), "other": invoices(1, 2), "long": invoices(*[1] * 101)}


def with_examples_and_a_model(server):
    for lengths in EXAMPLES:
        fields = {"ranges": json.dumps(ranges_of(*lengths))}
        server.admin.post("/admin/examples", files={"file": invoices(*lengths)}, data=fields).raise_for_status()
    job = server.admin.post("/admin/retrain").headers["location"]
    while (retraining := server.admin.get(job).json())["status"] not in ("done", "failed"):
        time.sleep(1)
    assert retraining["promoted"], retraining
    return retraining


def with_bundles(server):
    ids = {
        "plain": server.split(SENT["short"], "März.pdf").json()["id"],
        "doubtful": server.split(SENT["short"], max_pages=2).json()["id"],
        "corrected": server.split(SENT["short"], name="{index} {reference}").json()["id"],
        "kept": server.split(SENT["other"]).json()["id"],
        "protected": server.split(encrypted(SENT["short"], "secret"), password="secret").json()["id"],
        "failed": server.ended(server.submit(invoices(0, 0), blank_pages="drop").json()["id"])["id"],
    }
    for name, lengths in (("corrected", (3, 3)), ("kept", (1, 2))):
        server.client.put(f"/bundles/{ids[name]}/ranges", json={"ranges": ranges_of(*lengths)}).raise_for_status()
    server.admin.post(f"/admin/examples/{ids['kept']}/keep").raise_for_status()
    return {name: server.bundle(bundle_id) for name, bundle_id in ids.items()}


def digests(server, bundles):
    urls = [url for each in bundles for url in (each["archive_url"], *(part["url"] for part in each["documents"]))]
    return {url: hashlib.sha256(server.client.get(url).content).hexdigest() for url in urls if url}


def main(folder):
    settings = {"workers": 1, "retention_hours": 100 * 365 * 24}
    with Server(folder, **settings) as server:
        answers = {"retraining": with_examples_and_a_model(server), "bundles": with_bundles(server)}
        answers["downloads"] = digests(server, answers["bundles"].values())
        answers["examples"] = server.admin.get("/admin/examples").json()["items"]
        server.stop()
    with Server(folder, run_jobs=False, **settings) as server:
        answers["queued"] = {
            "short": server.submit(SENT["short"], headers={"Idempotency-Key": "first"}, name="{index}").json(),
            "long": server.submit(SENT["long"], method="every", every=50).json(),
        }
        server.stop()
    shutil.rmtree(folder / "data/scratch")
    (folder / "log").unlink()
    (folder / "answers.json").write_text(json.dumps(answers, indent=1))
    for name, pdf in SENT.items():
        (folder / f"{name}.pdf").write_bytes(pdf)
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz"), "w:xz") as archive:
        for path in sorted(folder.iterdir()):
            archive.add(path, path.name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        main(Path(work))
