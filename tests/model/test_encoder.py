import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from model.encoder.files import PAGE_LAYERS, fetch_encoder
from model.encoder.loading import load_encoder
from model.errors import ModelError
from model.splitting import split_pages, texts_to_encode
from model.values import SplitOptions
from tests.support.page_profiles import encoder, profiles_of, shipped, split
from tests.support.servers import environment
from tests.support.small_bundles import invoices

TEXTS = ["Invoice 0", "Yours sincerely, the accounts department", "請求書", "Übertrag von Seite 0 " * 90, "Invoice 0"]
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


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


@needs_cuda
def test_half_precision_on_cuda_agrees_with_float32(float32):
    assert (load_encoder("cuda").encode(TEXTS) * float32.encode(TEXTS)).sum(axis=1).min() > 0.999


@needs_cuda
def test_cuda_gives_the_ranges_of_the_cpu(tmp_path):
    pages = profiles_of(tmp_path, invoices(3, 2, 1, 4))
    vectors = load_encoder("cuda").encode(texts_to_encode(pages), PAGE_LAYERS)
    assert split_pages(pages, vectors, shipped(), SplitOptions()).ranges == split(pages).ranges
