import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from model import LIBRARY_SETTINGS
from model.encoder.files import PAGE_LAYERS, SERVED, fetch_encoder
from model.encoder.loading import load_encoder, resolve_device
from model.errors import ModelError
from model.splitting import split_pages, texts_to_encode
from model.values import SplitOptions
from tests.support.page_profiles import encoder, profiles_of, shipped, split
from tests.support.servers import environment
from tests.support.small_bundles import invoices

TEXTS = ["Invoice 0", "Yours sincerely, the accounts department", "請求書", "Übertrag von Seite 0 " * 90, "Invoice 0"]
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
without_cuda = pytest.mark.skipif(torch.cuda.is_available(), reason="a working CUDA device")


@pytest.fixture(scope="module")
def float32():
    return load_encoder("cpu", quantised=False)


@pytest.mark.parametrize("layers", [PAGE_LAYERS, None])
def test_fast_path_agrees_with_the_torch_model(float32, layers):
    assert (encoder().encode(TEXTS, layers) * float32.encode(TEXTS, layers)).sum(axis=1).min() > 0.95


def test_padding_is_left_out_of_the_mean(float32):
    assert float32.encode(TEXTS)[0] == pytest.approx(float32.encode(TEXTS[:1])[0], abs=1e-5)


def test_empty_text_is_zeros():
    assert np.abs(encoder().encode(["", "Invoice"])).sum(axis=1).astype(bool).tolist() == [False, True]
    assert encoder().encode([]).shape == (0, 384)


def test_result_does_not_depend_on_what_else_is_in_flight():
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(encoder().encode, [TEXTS[:3], TEXTS[1:]] * 4))
    assert all(np.array_equal(result, encoder().encode(TEXTS[:3])) for result in results[::2])


def test_merged_calls_each_get_their_own_vectors(float32):
    with ThreadPoolExecutor(5) as threads:
        results = list(threads.map(float32.encode, [[text] for text in TEXTS]))
    assert np.concatenate(results) == pytest.approx(float32.encode(TEXTS), abs=1e-5)


def test_out_of_memory_shrinks_the_batch_and_retries():
    small = load_encoder("cpu", quantised=False)
    expected = small.encode(TEXTS)

    def run_out(_network, _arguments, inputs):
        if inputs["input_ids"].numel() > 300:
            raise torch.OutOfMemoryError

    small.network.register_forward_pre_hook(run_out, with_kwargs=True)
    assert small.encode(TEXTS) == pytest.approx(expected, abs=1e-5)
    assert small.batch_tokens == 256


def test_encoder_loads_from_a_folder_and_a_changed_file_is_refused(tmp_path):
    folder = shutil.copytree(fetch_encoder(), tmp_path / "encoder")
    assert np.array_equal(load_encoder("cpu", folder).encode(TEXTS), encoder().encode(TEXTS))
    (folder / "config.json").write_bytes((folder / "config.json").read_bytes().replace(b"384", b"385"))
    with pytest.raises(ModelError, match="SHA-256"):
        load_encoder("cpu", folder)


def test_fetched_encoder_works_offline_and_without_torch():
    fetch_encoder()
    program = (
        "import sys, model.encoder.loading as e; e.load_encoder('cpu').encode(['a']); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], env=environment() | {"HF_HUB_OFFLINE": "1"}).returncode == 0


def test_asking_for_a_card_that_is_not_there_is_an_error():
    with pytest.raises(ModelError, match="cuda:99"):
        load_encoder("cuda:99")


@pytest.fixture
def card_too_old(monkeypatch):
    """A card that torch counts and cannot compute on."""
    monkeypatch.setattr(shutil, "which", lambda program: f"/usr/bin/{program}")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)


@without_cuda
def test_auto_uses_the_cpu_and_says_so_when_the_card_cannot_compute(card_too_old, capsys):
    assert resolve_device("auto") == "cpu"
    assert re.match("Using the CPU: .* cannot compute on cuda:0", capsys.readouterr().err)


@without_cuda
def test_asking_for_a_card_that_cannot_compute_is_an_error(card_too_old):
    with pytest.raises(ModelError, match="cannot compute on cuda:0"):
        resolve_device("cuda")


def test_a_later_commit_on_the_hub_does_not_change_the_encoder(tmp_path, monkeypatch):
    repository = tmp_path / f"models--{SERVED.repository.replace('/', '--')}"
    later = repository / "snapshots" / ("f" * 40)
    later.mkdir(parents=True)
    for name in SERVED.files:
        (later / name).write_text("changed")
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(later.name)
    later.with_name(SERVED.revision).symlink_to(fetch_encoder())
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))

    assert fetch_encoder() == later.with_name(SERVED.revision)


@pytest.mark.parametrize("package", ["model", "training"])
def test_libraries_send_no_telemetry_and_neither_fetch_nor_compile_kernels(package):
    program = (
        f"import os, {package}; from huggingface_hub.constants import HF_HUB_DISABLE_TELEMETRY as off; "
        "print(off, os.environ['TORCH_DISABLE_NATIVE_JIT'], os.environ['USE_HUB_KERNELS'])"
    )
    unset = {name: value for name, value in environment().items() if name not in LIBRARY_SETTINGS}
    assert subprocess.check_output([sys.executable, "-c", program], env=unset, text=True) == "True 1 NO\n"


@needs_cuda
def test_half_precision_on_cuda_agrees_with_float32(float32):
    assert (load_encoder("cuda").encode(TEXTS) * float32.encode(TEXTS)).sum(axis=1).min() > 0.999


@needs_cuda
def test_cuda_gives_the_ranges_of_the_cpu(tmp_path):
    pages = profiles_of(tmp_path, invoices(3, 2, 1, 4))
    vectors = load_encoder("cuda").encode(texts_to_encode(pages), PAGE_LAYERS)
    assert split_pages(pages, vectors, shipped(), SplitOptions()).ranges == split(pages).ranges
