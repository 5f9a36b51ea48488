import json
import shutil
import tarfile

import numpy as np
import pytest
import torch

from model.head.checkpoint import load_checkpoint
from tests.support.page_profiles import encoder, profiles_of, split
from tests.support.servers import run
from tests.support.small_bundles import invoices
from training.data import dataset
from training.data.sources import labelled_folder, training_folder
from training.errors import DataError
from training.fit.from_scratch import Plan, read_plan
from training.fit.loop import Rows, Schedule, fit, new_head
from training.fit.muon import orthogonalised


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    assert run("generate", folder, "--count", 40, "--seed", 3).returncode == 0
    return folder


def test_generate_then_train_gives_a_working_model(generated, tmp_path):
    trained = run("train", generated, "-o", tmp_path / "own.safetensors", "--epochs", 25, data_dir=tmp_path)
    assert trained.returncode == 0, trained.stderr
    checkpoint = load_checkpoint(tmp_path / "own.safetensors")
    assert checkpoint.metrics["kinds"]["labelled"]["f1"] > 0.85
    assert split(profiles_of(tmp_path, invoices(3, 2, 2)), checkpoint).ranges == [(0, 3), (3, 5), (5, 7)]


def test_muon_steps_about_equally_far_in_strong_and_faint_directions():
    left, _, right = np.linalg.svd(np.random.default_rng(0).normal(size=(2, 40, 8)), full_matrices=False)
    step = orthogonalised(torch.tensor(left * np.logspace(0, -2, 8) @ right, dtype=torch.float32)).numpy()
    assert left.swapaxes(1, 2) @ step @ right.swapaxes(1, 2) == pytest.approx(np.stack([np.eye(8)] * 2), abs=0.35)


@pytest.mark.parametrize("muon", [False, True])
def test_interrupted_and_resumed_run_equals_a_continuous_one(tmp_path, muon):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(700, 12)).astype(np.float32)
    rows = Rows(features, (features[:, 0] > 0).astype(np.float32), np.ones((2, 700), np.float32))
    arguments = (new_head(features, 2, (8, 4), 0), rows, np.arange(12) // 3, Schedule(epochs=5, muon=muon))
    resumed_epochs = []

    def interrupted(epochs):
        yield from epochs[:2]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(*arguments, state_folder=tmp_path, track=interrupted)
    resumed = fit(*arguments, state_folder=tmp_path, track=lambda epochs: resumed_epochs.extend(epochs) or epochs)
    assert resumed_epochs == [2, 3, 4]
    assert {k: v.tobytes() for k, v in resumed.weights.items()} == {
        k: v.tobytes() for k, v in fit(*arguments).weights.items()
    }


def test_single_documents_are_composed_without_mixing_folds(tmp_path):
    for issuer in range(6):
        (folder := tmp_path / "documents" / f"issuer{issuer}").mkdir(parents=True)
        for length in (1, 2, 3, 4):
            (folder / f"{length}.pdf").write_bytes(invoices(length))
    files = read_plan(Plan([tmp_path / "documents"], tmp_path / "cache"), encoder())
    training, validation = dataset.compose(files, 10, 0)
    assert {"mixed", "same-issuer", "single"} <= {bundle.kind for _, bundle in training}
    folds = {(paper.source.issuer, fold) for fold, bundle in training + validation for paper in bundle.papers}
    assert len(folds) == 6
    assert all(bundle.labels.sum() == len(bundle.papers) - 1 for _, bundle in training)


def test_only_the_train_split_of_a_corpus_is_opened(tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    rows = [{"id": name, "split": name, "family": name, "same_template": False} for name in ("train", "dev")]
    (corpus / "manifest.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (corpus / "dev.tar.xz").write_text("Opening this fails.")
    (tmp_path / "train.pdf").write_bytes(invoices(1))
    with tarfile.open(corpus / "train-all.tar.xz", "w:xz") as archive:
        archive.add(tmp_path / "train.pdf", "train.pdf")
    (source,) = training_folder(corpus, tmp_path / "unpacked")
    assert source.path.read_bytes() == invoices(1)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [(None, "has no labels"), ("{", "not JSON"), ('{"ranges": [[0, 1], [2, 3]]}', "leaves out"), ("[]", "not JSON")],
)
def test_bad_labels_name_the_file_and_the_cause(tmp_path, labels, cause):
    (tmp_path / "a.pdf").write_bytes(invoices(3))
    if labels:
        (tmp_path / "a.json").write_text(labels)
    with pytest.raises(DataError, match=rf"a\.(pdf|json).*{cause}"):
        labelled_folder(tmp_path)


def test_labels_saved_by_notepad_are_read(tmp_path):
    (tmp_path / "a.PDF").write_bytes(invoices(3))
    (tmp_path / "a.json").write_text('{"ranges":\r\n[[0, 3]]}', "utf-8-sig")
    assert labelled_folder(tmp_path)[0].ranges == ((0, 3),)


def test_evaluate_compares_methods_and_shows_each_error(generated, tmp_path):
    few, suite = tmp_path / "few", tmp_path / "suite"
    shutil.copytree(generated, few, ignore=lambda _, names: sorted(names)[10:])
    assert (
        run("train", few, "--reference", "--epochs", 2, "-o", tmp_path / "baseline", data_dir=tmp_path).returncode == 0
    )
    suite.mkdir()
    # The second label is wrong on purpose, so that there is an error to show.
    for name, ranges in (("right", [[0, 2], [2, 5]]), ("<b>wrong", [[0, 5]])):
        (suite / f"{name}.pdf").write_bytes(invoices(2, 3))
        (suite / f"{name}.json").write_text(json.dumps({"ranges": ranges}))
    outputs = ("--json", tmp_path / "r.json", "--html", tmp_path / "r.html")
    done = run("evaluate", suite, "--reference", tmp_path / "baseline", "--verify-export", *outputs)
    assert done.returncode == 0, done.stderr
    report = json.loads((tmp_path / "r.json").read_text())["suites"]["suite"]
    assert list(report["methods"]) == ["dynamic", "threshold", "page-number", "every", "reference"]
    assert [report["methods"][method]["over_splits"] for method in ("dynamic", "every")] == [1, 7]
    assert [(error["before"], error["kind"]) for error in report["errors"]] == [(2, "over-split")]
    assert report["export_faults"] == []
    page = (tmp_path / "r.html").read_text()
    assert page.count("data:image/jpeg") == 2 and "data:image/png" in page
    assert "<b>wrong" not in page and 'src="http' not in page
