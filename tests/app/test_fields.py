import json
from dataclasses import replace
from pathlib import Path

import pytest

from app.pipeline import pdf_steps
from app.pipeline.field_steps import FieldSearch
from app.pipeline.profiles import Profiles
from app.settings import Settings
from app.store import models
from model.fields.lessons import Lessons
from model.head.checkpoint import load_checkpoint, save_checkpoint
from model.values import DateOrder
from pdfio.options import ReadOptions
from tests.support.described_paper import CII, invoice, pdf_of, with_attachments
from tests.support.small_bundles import encrypted, scanned, unzipped

CASES = Path(__file__).parents[3] / "shared" / "cases"
PDF = pdf_of(invoice("SI-1009", "03/04/2026"), invoice())
APART = json.dumps([[0, 1], [1, 2]])
SECOND = {"kind": "invoice", "issuer": "Birch Joinery Ltd", "date": "2026-03-14", "reference": "SI-20417"}


@pytest.fixture
def split(server):
    made = []

    def split(pdf, **options):
        made.append(server.split(pdf, **options).json())
        return made[-1]

    yield split
    for bundle in made:
        server.client.delete(f"/bundles/{bundle['id']}")


@pytest.mark.parametrize("options", [{}, {"method": "every", "every": 1}, {"ranges": APART}], ids=str)
def test_every_method_gives_the_fields_with_a_confidence_for_each_that_is_given(split, options):
    first, second = split(PDF, **options)["documents"]
    assert SECOND.items() <= second.items()
    assert second["field_confidence"].keys() == {*SECOND, "title"}
    assert all(0.5 <= confidence <= 1 for confidence in second["field_confidence"].values())
    assert first["date"] is None
    assert "date" not in first["field_confidence"]


def test_date_order_reads_what_the_document_leaves_open(split):
    dates = [split(PDF, ranges=APART, date_order=order)["documents"][0]["date"] for order in ("dmy", "mdy")]
    assert dates == ["2026-04-03", "2026-03-04"]


def test_an_electronic_invoice_overrules_its_pages_and_a_person_overrules_both(server, split):
    bundle = split(with_attachments(PDF, CII), ranges=json.dumps([[0, 2]]))
    correction = {"ranges": [[0, 1], [1, 2]], "documents": [{}, {"issuer": "Birch", "title": None}]}
    first, second = server.client.put(f"/bundles/{bundle['id']}/ranges", json=correction).json()["documents"]
    assert (first["kind"], first["reference"]) == ("invoice", "SI-1009")
    assert (second["kind"], second["date"], second["issuer"]) == ("credit_note", "2026-03-02", "Birch")
    assert second["field_confidence"] == dict.fromkeys(SECOND, 1)


def test_fields_of_a_protected_file_are_answered_and_not_stored(server, split):
    bundle = split(encrypted(PDF, "secret"), ranges=APART, password="secret")
    assert SECOND.items() <= bundle["documents"][1].items()
    manifest, _ = unzipped(server.client.get(bundle["archive_url"]).content)
    for stored in (manifest, server.bundle(bundle["id"])):
        assert [stored["documents"][1][name] for name in (*SECOND, "title")] == [None] * 5
        assert stored["documents"][1]["field_confidence"] == {}


def test_a_scan_gives_its_fields(split):
    [document] = split(scanned(pdf_of(invoice())))["documents"]
    assert {name: document[name] for name in SECOND} == SECOND


@pytest.mark.skipif(not CASES.is_dir(), reason="needs ../shared")
@pytest.mark.parametrize("name", ["fields/labels-above-values.pdf", "fields/short-month-date.pdf"])
def test_shared_cases(split, name):
    expected = json.loads((CASES / "answers.json").read_bytes())[name]["first"]
    assert expected.items() <= split((CASES / name).read_bytes())["documents"][0].items()


@pytest.mark.anyio
async def test_activating_and_rolling_back_a_version_switches_the_fields(in_process):
    client, service = await in_process(admin_key="admin-key")
    base = load_checkpoint()
    taught = replace(base, lessons=Lessons({"joinery_bill": {"always": 50}}).to_record())
    save_checkpoint(taught, path := service.scratch.path / "candidate")
    await service.files.move_in({models.file_of(taught.version): path})
    await service.database.run(models.add, taught.version, "job")
    for version, kind in ((taught.version, "joinery_bill"), (base.version, "invoice")):
        await client.post(f"/admin/models/{version}/activate", headers={"Authorization": "Bearer admin-key"})
        answer = await client.post("/split", files={"file": ("scan.pdf", PDF)}, data={"ranges": APART})
        assert answer.json()["documents"][1]["kind"] == kind


@pytest.mark.anyio
async def test_each_share_of_many_documents_is_sent_only_the_slices_with_its_pages(tmp_path):
    (path := tmp_path / "run.pdf").write_bytes(pdf_of(*(invoice(f"SI-{1000 + page}") for page in range(210))))
    slices, sent = [], []
    while (start := sum(piece.pages for piece in slices)) < 210:
        slices.append(pdf_steps.read(path, start, min(start + 30, 210), ReadOptions())[1])

    async def run(step, parts, slices, pages, *more):
        sent.append(len(pages))
        return step(parts, slices, pages, *more)

    search = FieldSearch(run, Profiles.joined(slices, range(210)), None, Settings().checkpoint, DateOrder.AUTO)
    found = await search.find([[page] for page in range(210)], {})
    assert [guesses["reference"].value for guesses in found] == [f"SI-{1000 + page}" for page in range(210)]
    assert len(sent) == 3
    assert sum(sent) < 210 + 2 * 30 + 1
