import multiprocessing
from collections import defaultdict

import pytest

from app.pipeline.placing import free_names, place
from app.watch.delivery import Folders
from app.watch.ledger import Taken, signature_of

NAMES = ["scan-001.pdf", "invoice/scan-002.pdf", "invoice/2026/scan-003.pdf"]
BUNDLES = 40


def made(folder, content):
    folder.mkdir(exist_ok=True)
    for index in range(len(NAMES)):
        (folder / str(index)).write_text(content)
    return [(name, folder / str(index)) for index, name in enumerate(NAMES)]


def as_split(own, output):
    for number in range(BUNDLES):
        place(made(own, f"{own.name} {number}"), output)


def as_watcher(own, output):
    own.mkdir()
    with (folders := Folders(own, output)).claimed():
        for number in range(BUNDLES):
            folders.stage(str(number), made(own, f"{own.name} {number}"))
            folders.put_away(own / "0", Taken(str(number), "scan.pdf", "digest", signature_of(own / "0")))


def test_commands_and_watchers_that_share_a_folder_lose_no_part_and_mix_no_bundles(tmp_path):
    (output := tmp_path / "out").mkdir()
    writers = [
        multiprocessing.get_context("fork").Process(target=write, args=(tmp_path / str(number), output))
        for number, write in enumerate([as_split, as_watcher] * 2)
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    endings = defaultdict(list)
    for path in output.rglob("*.pdf"):
        endings[path.read_text()].append(path.stem[len("scan-001") :])
    assert [(len(found), len(set(found))) for found in endings.values()] == [(len(NAMES), 1)] * 4 * BUNDLES
    assert not list(output.glob(".*"))


def test_a_clash_in_any_folder_renames_the_whole_bundle(tmp_path):
    (tmp_path / "invoice").mkdir()
    (tmp_path / "invoice/scan-002.pdf").symlink_to("nowhere")
    assert place(made(tmp_path / "own", "part"), tmp_path) == [name.replace(".", " (2).") for name in NAMES]


def test_bundle_that_cannot_be_placed_whole_leaves_no_part(tmp_path):
    (tmp_path / "invoice").write_text("a file, not a folder")
    with pytest.raises(FileExistsError):
        place(made(tmp_path / "own", "part"), tmp_path)
    assert not list(tmp_path.rglob("*.pdf"))


@pytest.mark.parametrize("count", [0, 1, 2, 3, 4, 7, 5000])
def test_next_number_is_found_without_trying_each_that_is_taken(tmp_path, count):
    names = ["scan.pdf", *(f"scan ({number}).pdf" for number in range(2, count + 2))]
    used, tried = set(names[:count]), []
    assert free_names(["scan.pdf"], tmp_path, lambda path: tried.append(path) or path.name in used) == [names[count]]
    assert len(tried) < 30
