from pathlib import Path

import pytest

from app.cli.watch.delivery import Folders
from app.errors import ServiceError
from tests.support.servers import Watcher, wait_for
from tests.support.small_bundles import invoices, page_texts


class KilledError(BaseException):
    pass


def visible(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


@pytest.fixture
def folders(tmp_path):
    (tmp_path / "in").mkdir()
    return Folders(tmp_path / "in", tmp_path / "out")


def test_watcher_delivers_waits_for_the_scanner_and_sets_aside_with_reasons(tmp_path, folders):
    inbox, outbox, good = folders.inbox, folders.outbox, invoices(2, 1)
    (inbox / "slow.pdf").write_bytes(good[:900])
    (inbox / "notes.pdf").write_bytes(b"words")
    (inbox / "long.pdf").write_bytes(invoices(3))
    (inbox / "Thumbs.db").write_bytes(b"other")
    with Watcher(tmp_path, inbox, outbox, "--settle=1", "--max-pages=2", workers=1) as watcher:
        wait_for(lambda: (inbox / "failed/notes.pdf").exists())
        with (inbox / "slow.pdf").open("ab") as scanner:
            scanner.write(good[900:])
        wait_for(lambda: (inbox / "done/slow.pdf").exists() and (inbox / "review/long.pdf").exists())
        assert [len(page_texts(outbox / name)) for name in visible(outbox)] == [2, 1]
        (inbox / "slow.pdf").write_bytes(invoices(1))
        wait_for(lambda: (inbox / "done/slow (2).pdf").exists())
        with pytest.raises(ServiceError, match="already watching"), folders.claimed():
            pass
        assert watcher.stop() == 0

    assert sorted(path.name for path in outbox.iterdir()) == ["slow-001 (2).pdf", "slow-001.pdf", "slow-002.pdf"]
    assert visible(inbox) == ["Thumbs.db", "done", "failed", "review"]
    assert (inbox / "done/slow.pdf").read_bytes() == good
    assert "not_a_pdf" in (inbox / "failed/notes.pdf.txt").read_text()
    assert "forced cut" in (inbox / "review/long.pdf.txt").read_text()


@pytest.mark.parametrize("renames", range(5))
def test_each_part_arrives_once_wherever_the_watcher_is_killed(tmp_path, folders, monkeypatch, renames):
    original, consumed = folders.inbox / "scan.pdf", []
    original.write_bytes(b"bundle")
    (tmp_path / "part").write_bytes(b"part")
    files = [(f"scan-{number}.pdf", tmp_path / "part") for number in (1, 2, 3)]

    def consume():
        for path in folders.outbox.rglob("*.pdf"):
            consumed.append(path.name)
            path.unlink()

    rename, allowed = Path.rename, iter(range(renames))

    def mortal_rename(source, target):
        if next(allowed, None) is None:
            raise KilledError
        return rename(source, target)

    with pytest.raises(KilledError), folders.claimed(), monkeypatch.context() as patch:
        patch.setattr(Path, "rename", mortal_rename)
        folders.deliver(folders.stage(files), original)
    consume()
    with folders.claimed():
        if original.exists():
            folders.deliver(folders.stage(files), original)
    consume()
    assert sorted(consumed) == [name for name, _ in files]
    assert ((folders.inbox / "done/scan.pdf").read_bytes(), list(folders.outbox.iterdir())) == (b"bundle", [])


def test_committed_bundle_whose_parts_are_out_of_reach_starts_again(tmp_path, folders):
    (original := folders.inbox / "scan.pdf").write_bytes(b"bundle")
    with folders.claimed():
        folders.commit(folders.stage([("scan-1.pdf", original)]), original)
    with Folders(folders.inbox, tmp_path / "other").claimed():
        assert visible(folders.inbox) == ["scan.pdf"]


def test_outbox_that_would_feed_on_the_originals_is_refused(folders):
    for outbox in (folders.inbox, folders.inbox.parent, folders.inbox / "done"):
        with pytest.raises(ServiceError, match="OUTBOX"), Folders(folders.inbox, outbox).claimed():
            pass
