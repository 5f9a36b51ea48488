import json
import os
import re
import subprocess
import sys
import zlib
from dataclasses import replace
from datetime import date
from itertools import pairwise
from random import Random

import pypdfium2 as pdfium
import pytest

from training.generator import generate_bundle, write_bundle
from training.generator.author import Author, Job
from training.generator.blocks import Column, Contents, Draft, Heading, Paragraph, Section, Table
from training.generator.issuer import draw_issuer
from training.generator.jobs import draw_jobs
from training.generator.kinds import KINDS
from training.generator.language import LANGUAGE_SHARES, choose_wording, load_language
from training.generator.numbering import Numbering, draw_numbering, page_numbers
from training.generator.pages import lay_out
from training.generator.parties import draw_party
from training.generator.render import render
from training.generator.stamps import bates_numbers, continued_numbers
from training.generator.style import draw_style


@pytest.fixture(scope="module")
def bundles():
    return [generate_bundle(7, index) for index in range(80)]


def page_texts(pdf):
    with pdfium.PdfDocument(pdf) as document:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in document]


def job_for(kind, code="en", seed=0, pages=3):
    rng = Random(seed)
    issuer = draw_issuer(load_language(code), rng)
    return Job(issuer, kind, draw_party(issuer.locale, rng), 4711, date(2020, 5, 4), pages, seed)


def sheets_of(job, draft=None, numbering=None):
    draft = draft or KINDS[job.kind].write(Author(job))
    style = draw_style(job.issuer, tabular=draft.opening == "business")
    return lay_out(draft, style, numbering or Numbering())


def draft_of(*sections, opening="business"):
    return Draft(opening, "Title", "Subject", (("No.", "77"), ("Date", "today")), ("Recipient",), sections)


def test_bytes_do_not_depend_on_the_process_or_on_earlier_bundles(bundles):
    indices = sorted({bundle.language: index for index, bundle in enumerate(bundles)}.values(), reverse=True)
    script = (
        "import zlib; from training.generator import generate_bundle;"
        f"print([zlib.crc32(generate_bundle(7, index).pdf) for index in {indices}])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": "1"})
    assert json.loads(printed) == [zlib.crc32(bundles[index].pdf) for index in indices]


def test_seed_and_index_each_change_the_bundle():
    assert len({generate_bundle(*arguments).pdf for arguments in ((1, 11), (11, 1), (1, 1))}) == 3


def test_ranges_tile_the_pages_and_each_has_a_kind(bundles):
    for bundle in bundles:
        pages = [page for start, end in bundle.ranges for page in range(start, end)]
        assert pages == list(range(len(pdfium.PdfDocument(bundle.pdf))))
        assert all(start < end for start, end in bundle.ranges)
        assert 1 <= len(bundle.kinds) == len(bundle.ranges) <= 12


def test_bundles_cover_every_language_and_kind_at_about_twelve_pages(bundles):
    assert {bundle.language for bundle in bundles} == set(LANGUAGE_SHARES)
    assert {kind for bundle in bundles for kind in bundle.kinds} == set(KINDS)
    assert 9 < sum(bundle.ranges[-1][1] for bundle in bundles) / len(bundles) < 15


def test_no_page_is_empty_and_no_two_documents_start_with_the_same_text(bundles):
    for bundle in bundles:
        texts = page_texts(bundle.pdf)
        assert all(texts)
        assert len({texts[start] for start, _ in bundle.ranges}) == len(bundle.ranges)


def test_all_text_lies_on_the_paper(bundles):
    for bundle in bundles:
        with pdfium.PdfDocument(bundle.pdf) as document:
            for page in document:
                text = page.get_textpage()
                for left, bottom, right, top in map(text.get_rect, range(text.count_rects())):
                    assert 0 <= left <= right <= page.get_width()
                    assert 0 <= bottom <= top <= page.get_height()


def test_written_bundles_form_a_labelled_folder_with_an_issuer_each(tmp_path, bundles):
    folder = tmp_path / "new"
    for seed, index in ((7, 0), (7, 1), (8, 0)):
        write_bundle(folder, seed, index)
    labels = [json.loads(pdf.with_suffix(".json").read_text()) for pdf in sorted(folder.glob("*.pdf"))]
    assert len({label["issuer"] for label in labels}) == 3
    assert labels[0]["ranges"] == [list(pages) for pages in bundles[0].ranges]
    assert labels[0]["kinds"] == list(bundles[0].kinds)
    assert (folder / "7-00000.pdf").read_bytes() == bundles[0].pdf


@pytest.mark.parametrize("code", LANGUAGE_SHARES)
def test_each_language_has_the_material_of_english_and_all_of_it_prints(code):
    language, english = load_language(code), load_language("en")
    for table in ("labels", "lists", "sentences"):
        assert getattr(language, table).keys() == getattr(english, table).keys()
    author = Author(job_for("letter", code))
    sentences = [phrase for phrases in language.sentences.values() for phrase in phrases]
    entries = [entry for entries in language.lists.values() for entry in entries.split("|")]
    for phrase in (*language.labels.values(), *sentences, *entries):
        for slot in re.findall(r"\{\w+\}", phrase):
            assert author.fill(slot)
        assert not set(author.fill(phrase)) & set("[]{}|")
        assert phrase.encode("cp1252", "ignore").decode("cp1252") == phrase


@pytest.mark.parametrize("code", LANGUAGE_SHARES)
def test_every_kind_prints_its_title_on_its_first_page(code):
    for seed, kind in enumerate(kind for kind in KINDS if kind != "letter"):
        job = job_for(kind, code, seed)
        draft = KINDS[kind].write(Author(job))
        assert draft.title.upper() in page_texts(render(sheets_of(job, draft)))[0].upper()


def test_nested_alternatives_all_come_up():
    rng = Random(0)
    assert {choose_wording("a [b|c [d|e]]|f", rng) for _ in range(99)} == {"a b", "a c d", "a c e", "f"}


def test_documents_of_a_print_run_differ_in_number_and_in_recipient_or_date():
    drawn = (draw_jobs(load_language("en"), Random(seed)) for seed in range(60))
    runs = [jobs for jobs in drawn if len(jobs) > 1 and jobs[0].issuer is jobs[1].issuer]
    assert 20 < len(runs) < 40
    for earlier, later in (pair for jobs in runs for pair in pairwise(jobs)):
        assert earlier.serial < later.serial
        assert (earlier.recipient, earlier.day) != (later.recipient, later.day)


def test_a_page_that_repeats_the_recipients_address_and_the_title_also_shows_the_number():
    repeats = 0
    for seed in range(25):
        job = job_for("statement", seed=seed)
        for text in page_texts(render(sheets_of(job)))[1:]:
            if job.recipient.address[0] in text:
                repeats += 1
                assert Author(job).reference in text
    assert repeats


def test_jobs_with_one_seed_differ_only_where_number_and_recipient_stand():
    first = job_for("invoice", pages=0.45)
    second = replace(first, serial=4712, recipient=draw_party("en_US", Random(9)))
    tables = [
        [
            block
            for section in KINDS["invoice"].write(Author(job)).sections
            for block in section.blocks
            if isinstance(block, Table)
        ]
        for job in (first, second)
    ]
    assert tables[0] == tables[1] != []


def test_page_breaks_lose_no_word_or_row_and_carry_the_running_total():
    words = [f"w{n}x" for n in range(1500)]
    rows = tuple((f"w{n}x",) for n in range(1500, 1600))
    table = Table((Column("Item", 1),), rows, tuple(f"sum{n}" for n in range(1500, 1600)))
    carried = 0
    for seed in range(12):
        draft = draft_of(Section((Paragraph(" ".join(words)), table)))
        texts = page_texts(render(sheets_of(job_for("invoice", seed=seed), draft)))
        assert re.findall(r"w(\d+)x", " ".join(texts)) == [str(n) for n in range(1600)]
        for before, after in pairwise(texts):
            if brought := re.search(r"sum(\d+) w(\d+)x", after):
                carried += 1
                assert int(brought[1]) + 1 == int(brought[2])
                assert f"sum{brought[1]}" in before
    assert carried


def test_contents_give_the_page_of_each_heading():
    chapters = [Section((Heading(title), Paragraph("Text."))) for title in ("Alpha", "Beta")]
    draft = draft_of(Section((Contents(("Alpha", "Beta")),), "front"), *chapters, opening="cover")
    contents = page_texts(render(sheets_of(job_for("report"), draft)))[1]
    assert re.search(r"Alpha[ .]*3 Beta[ .]*4", contents)


@pytest.mark.parametrize(
    ("numbering", "expected"),
    [
        (Numbering(), ["", "", "", "", "", ""]),
        (Numbering("top", pattern="{n}/{total}"), ["", "2/6", "3/6", "4/6", "5/6", "6/6"]),
        (Numbering("top", pattern="{n}/{total}", restarts=True), ["", "i", "1/2", "2/2", "1/1", ""]),
        (Numbering("top", pattern="{n}", restarts=True), ["", "i", "1", "2", "A-1", ""]),
    ],
)
def test_numbering_is_absent_runs_on_or_restarts_in_each_part(numbering, expected):
    parts = ["cover", "front", "body", "body", "A", "terms"]
    assert [printed for _, printed in page_numbers(numbering, parts)] == expected


def test_about_four_in_ten_issuers_print_no_page_numbers():
    issuers = [draw_issuer(load_language("en"), Random(seed)) for seed in range(400)]
    assert 0.3 < sum(draw_numbering(issuer).place == "none" for issuer in issuers) / 400 < 0.5


def test_bates_and_continued_numbers_count_across_documents():
    numbering = Numbering("bottom", pattern="Leaf {n}")
    documents = [sheets_of(job_for("memo", seed=seed), numbering=numbering) for seed in range(2)]
    stamped = bates_numbers(continued_numbers(documents, numbering), Random(0))
    texts = page_texts(render(sheet for sheets in stamped for sheet in sheets))
    assert all(f"Leaf {n}" in text for n, text in enumerate(texts, 1))
    bates = [int(re.search(r"\d+$", text)[0]) for text in texts]
    assert bates == list(range(bates[0], bates[0] + len(texts)))
