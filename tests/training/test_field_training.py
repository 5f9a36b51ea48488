import json
from dataclasses import replace
from random import Random

import pytest

from model.fields.candidates import plain
from model.fields.documents import find_fields, paper_of
from model.fields.finder import FieldFinder, sure
from model.fields.heads import load_heads, save_heads
from model.fields.legal_forms import name_key
from model.fields.lessons import Lessons
from model.head.checkpoint import SHIPPED, load_checkpoint
from tests.support.described_paper import invoice, pdf_of, site_sheet, write_labelled
from tests.support.page_profiles import encoder, profiles_of, shipped
from training.data.extraction import USUAL
from training.data.sources import labelled_folder
from training.errors import DataError
from training.evaluation.suites import Trial, evaluate
from training.fields.corpus import generated_samples
from training.fields.from_scratch import train_heads
from training.fields.generated import generated_document
from training.fields.questions import Sample
from training.fields.replay import load_replay
from training.fields.retraining import retrain_fields, to_promote
from training.fields.sketches import sketches
from training.fields.teaching import CorrectedPaper, teach
from training.fields.withholding import without
from training.fit.from_scratch import Plan
from training.generator.jobs import draw_jobs
from training.generator.language import load_language
from training.generator.render import render
from training.runs import run_retraining


def given_fields(folder, checkpoint, pages):
    finder = FieldFinder(lessons=Lessons.from_record(checkpoint.lessons))
    found = find_fields(profiles_of(folder, pdf_of(*pages)), [[page] for page in range(len(pages))], finder)
    return [{name: guess.value for name, guess in sure(one.guesses).items()} for one in found]


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    """Five corrected documents, which are too few to learn cuts from; the model that they give; and its report."""
    folder = tmp_path_factory.mktemp("office")
    examples = write_labelled(folder / "examples", "sheets", [site_sheet(seed) for seed in range(5)])
    model, report = folder / "model.safetensors", folder / "report.json"
    run_retraining(Plan([examples], folder / "cache"), SHIPPED, SHIPPED, encoder(), model, report)
    return examples, load_checkpoint(model), json.loads(report.read_text())


def test_five_corrections_teach_a_new_kind_and_its_fields(office, tmp_path):
    _, model, report = office
    assert report["promoted"]
    assert report["version"] == model.version != shipped().version
    assert report["fields"]["errors_after"] <= report["fields"]["errors_before"] / 4
    pages, truths = zip(*map(site_sheet, range(100, 120)), strict=True)
    before, after = (given_fields(tmp_path, one, pages) for one in (shipped(), model))
    assert not any(
        found.get(name) == truth[name] for found, truth in zip(before, truths, strict=True) for name in truth
    )
    assert sum(truth.items() <= found.items() for found, truth in zip(after, truths, strict=True)) >= 19


def test_teaching_leaves_other_paper_and_the_cuts_as_they_were(office, tmp_path):
    _, model, _ = office
    assert given_fields(tmp_path, model, [invoice()]) == given_fields(tmp_path, shipped(), [invoice()])
    assert all((model.arrays[name] == weights).all() for name, weights in shipped().arrays.items())


def test_a_typed_issuer_is_not_given_to_another_firm_with_the_same_layout(office, tmp_path):
    page, _ = site_sheet(200)
    other = [(x, y, size, text.replace("960418", "960777").replace("7, Tyne", "2, Wear")) for x, y, size, text in page]
    [found] = given_fields(tmp_path, office[1], [other])
    assert found["kind"] == "timesheet"
    assert found.get("issuer") != "Tyne Crews"


def test_the_same_corrections_are_not_promoted_twice(office):
    examples, model, _ = office
    taught = retrain_fields(labelled_folder(examples), model, None, USUAL)
    assert to_promote(None, model, taught) is None
    assert to_promote(shipped(), model, taught).lessons == model.lessons


def test_kinds_that_mean_nothing_are_not_promoted(tmp_path):
    kinds = ("letter", "contract", "minutes", "payslip", "quote", "form")
    write_labelled(tmp_path, "wrong", [(invoice(f"SI-{70 + n}"), {"kind": kind}) for n, kind in enumerate(kinds)])
    assert not retrain_fields(labelled_folder(tmp_path), shipped(), None, USUAL).better


def test_five_issuers_teach_a_new_kind_for_19_in_20_others_even_under_another_title(tmp_path):
    def reminder(seed):
        job = draw_jobs(load_language("en"), rng := Random(seed))[0]
        pages, _ = generated_document(replace(job, kind="reminder", pages=0.7), rng)
        return paper_of(profiles_of(tmp_path, render(pages[:1])), [0])[0]

    heads = load_heads()
    examples = [CorrectedPaper(paper, paper, {"kind": "reminder"}, heads) for paper in map(reminder, range(5))]
    finder = FieldFinder(heads, teach(examples, heads, load_replay()))
    kinds = [sure(finder.guess(reminder(seed))).get("kind", (None,))[0] for seed in range(10, 30)]
    assert kinds.count("reminder") >= 19


def test_a_taught_template_finds_a_number_that_is_usually_no_candidate(tmp_path):
    def sheet(number):
        rows = [(50 + 130 * (cell % 4), 200 + 14 * (cell // 4), 9, f"Bay {'ABCD'[cell % 4]}") for cell in range(140)]
        page = [*site_sheet(0)[0][:3], *rows[:100], (50, 548, 9, f"Tally {number}"), *rows[104:]]
        return paper_of(profiles_of(tmp_path, pdf_of(page)), [0])[0]

    heads, unseen = load_heads(), sheet("W90210")
    examples = [CorrectedPaper(sheet(n), sheet(n), {"reference": n}, heads) for n in ("W11873", "W52004", "W30671")]
    finder = FieldFinder(heads, teach(examples, heads, load_replay()))
    assert "W90210" not in unseen.folded.upper()
    assert sure(finder.guess(unseen))["reference"].value == "W90210"


def test_a_withheld_value_leaves_the_page_and_is_then_labelled_as_absent(tmp_path):
    paper, _ = paper_of(profiles_of(tmp_path, pdf_of(invoice())), [0])
    sample = Sample(paper, {"issuer": "BIRCH JOINERY", "reference": None}, "birch")
    made = without(sample, "issuer")
    assert made.truth == {"issuer": None}
    assert "birch" not in made.paper.folded
    assert "northgate" in made.paper.folded
    assert without(sample, "reference") is None


def test_a_sketch_prints_the_issuer_that_it_states():
    stated = [(truth["issuer"], plain(paper.folded)) for paper, truth in sketches() if truth.get("issuer")]
    assert len(stated) > 90
    assert [name for name, text in stated if plain(name) not in text and name_key(name) not in text] == []


def test_evaluation_reports_the_fields_that_are_labelled(tmp_path):
    documents = [(invoice(), {"reference": "SI-20417", "date": None}), (invoice("SI-9001"), {"reference": "55012"})]
    report = evaluate([write_labelled(tmp_path / "suite", "two", documents)], Trial(shipped(), encoder(), workers=1))
    figures = report["suites"]["suite"]["fields"]
    assert {name: (own["printed"], own["given"], own["right"]) for name, own in figures.items()} == {
        "date": (0, 1, 0),
        "reference": (2, 2, 1),
    }


@pytest.mark.parametrize("fields", [[{}, {}], [{"total": "4"}], [{"date": "14/03/2026"}], [{"kind": 3}], ["invoice"]])
def test_malformed_fields_are_refused_by_name_of_file(tmp_path, fields):
    write_labelled(tmp_path, "one", [(invoice(), {})])
    (tmp_path / "one.json").write_text(json.dumps({"ranges": [[0, 1]], "fields": fields}))
    with pytest.raises(DataError, match=r"one\.json"):
        labelled_folder(tmp_path)


def test_heads_trained_on_generated_paper_find_fields_on_other_issuers(tmp_path):
    samples = [replace(one, family=str(n), weight=1, share=1) for n, one in enumerate(generated_samples(40))]
    save_heads(train_heads(samples).heads, tmp_path / "fields.safetensors")
    heads = load_heads(tmp_path / "fields.safetensors")
    assert all(heads.metrics[name]["precision"] > 0.8 for name in ("date", "reference", "issuer"))
    paper, _ = paper_of(profiles_of(tmp_path, pdf_of(invoice())), [0])
    assert FieldFinder(heads).guess(paper)["reference"].value == "SI-20417"


def test_the_shipped_replay_belongs_to_the_shipped_heads():
    assert load_replay().features.shape[1] == len(load_heads().kind.features)
