import json

import numpy as np
import pytest
import safetensors
import safetensors.numpy
import torch

from model.cues import feature_cues, feature_names
from model.errors import ModelError
from model.head.checkpoint import SHIPPED, load_checkpoint, save_checkpoint
from training.fit.replay import load_replay, replay_path


def test_saving_what_was_loaded_gives_the_same_bytes(tmp_path):
    save_checkpoint(load_checkpoint(), tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == SHIPPED.read_bytes()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 3}, "format version 3"),
        ({"encoder": "another/encoder"}, "another/encoder"),
        ({"features": ["a_new_cue.claim"]}, "other features .*a_new_cue"),
    ],
)
def test_mismatch_is_refused_with_its_cause(tmp_path, change, cause):
    with safetensors.safe_open(SHIPPED, "numpy") as file:
        record = json.loads(file.metadata()["unbundle"]) | change
    safetensors.numpy.save_file(
        safetensors.numpy.load_file(SHIPPED), tmp_path / "other", {"unbundle": json.dumps(record)}
    )
    with pytest.raises(ModelError, match=cause):
        load_checkpoint(tmp_path / "other")


def test_other_files_are_refused(tmp_path):
    (tmp_path / "cut").write_bytes(SHIPPED.read_bytes()[:100_000])
    for path in (tmp_path / "cut", tmp_path / "absent"):
        with pytest.raises(ModelError, match="cannot be read"):
            load_checkpoint(path)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_head_in_torch_gives_the_logits_that_numpy_does(device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    head = load_checkpoint().head
    noise = np.random.default_rng(0).standard_normal((50, len(head.weights["mean"])), np.float32)
    rows, cues = head.weights["mean"] + noise * head.weights["scale"], feature_cues()
    assert head.on(device).logits(rows) == pytest.approx(head.logits(rows), abs=1e-3)
    assert head.on(device).falls_without(rows, cues) == pytest.approx(head.falls_without(rows, cues), abs=1e-3)


def test_inputs_are_chosen_by_name_and_one_that_is_gone_counts_as_its_mean(tmp_path):
    shipped, names = load_checkpoint(), list(feature_names())
    with safetensors.safe_open(SHIPPED, "numpy") as file:
        record = json.loads(file.metadata()["unbundle"]) | {"features": ["a_retired_cue.claim", *names[1:]]}
    safetensors.numpy.save_file(
        safetensors.numpy.load_file(SHIPPED), tmp_path / "older", {"unbundle": json.dumps(record)}
    )
    older, mean = load_checkpoint(tmp_path / "older"), shipped.head.weights["mean"]
    rows = mean + np.random.default_rng(0).standard_normal((20, len(names)), np.float32)
    at_mean = np.where(np.arange(len(names)) == 0, mean, rows)
    assert older.head.logits(rows) == pytest.approx(shipped.head.logits(at_mean), abs=1e-4)
    assert older.head.logits(rows) != pytest.approx(shipped.head.logits(rows), abs=1e-4)
    assert older.version == shipped.version
    assert not load_replay(replay_path(SHIPPED), older).steps[:, 0].any()
