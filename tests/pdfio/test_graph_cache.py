import pytest

from pdfio.backends.graph_cache import cached_graph


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def graph(built, weights="a", modules=()):
    return cached_graph("net", weights, modules, lambda: built)


def test_a_graph_is_built_again_only_for_other_weights_or_other_code(tmp_path, monkeypatch):
    assert (graph(b"first"), graph(b"second"), graph(b"third", "b")) == (b"first", b"first", b"third")
    monkeypatch.syspath_prepend(tmp_path)
    for version in (b"1", b"2"):
        (tmp_path / "graph_builder.py").write_bytes(version)
        assert graph(version, "b", ["graph_builder"]) == version


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: data[:-1] + b"!", lambda data: b""])
def test_a_damaged_copy_is_replaced(cache, damage):
    graph(b"first")
    (path,) = cache.rglob("net")
    path.write_bytes(damage(path.read_bytes()))
    assert (graph(b"second"), graph(b"third")) == (b"second", b"second")


def test_a_cache_that_cannot_be_written_is_done_without(cache):
    cache.write_text("a file in the folder's place")
    assert (graph(b"first"), graph(b"second")) == (b"first", b"second")
