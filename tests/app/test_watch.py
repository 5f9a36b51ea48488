import os
import re
import shlex
import subprocess
import sys
from email.message import EmailMessage
from io import BytesIO
from pathlib import Path

import pikepdf
import pytest
from PIL import Image

from app.cli.commands.watch import SETTLE_SECONDS
from app.errors import ServiceError
from app.watch.delivery import Folders
from app.watch.ledger import Taken, signature_of
from tests.support import servers
from tests.support.servers import Watcher, wait_for
from tests.support.small_bundles import invoices, page_texts


class KilledError(BaseException):
    pass


def visible(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


def parts_of(folders, name):
    return sorted(folders.outbox.glob(f"{name}-*"))


@pytest.fixture
def folders(tmp_path):
    (tmp_path / "in").mkdir()
    return Folders(tmp_path / "in", tmp_path / "out")


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    """A running watcher, for which a document of three pages needs review."""
    root = tmp_path_factory.mktemp("watched")
    folders = Folders(root / "in box", root / "Bob's out")
    folders.inbox.mkdir()
    options = ("--settle=0.5", "--max-pages=2", "--blank-pages=drop", "--name={source}-{index} $HOME")
    with Watcher(root, folders.inbox, folders.outbox, *options, workers=1) as watcher:
        yield folders, watcher
        assert watcher.stop() == 0
    assert not list(folders.outbox.glob(".*"))
    assert not (watcher.data_dir / "unbundle.sqlite").exists()


def test_watcher_delivers_waits_for_the_scanner_and_sets_aside_with_reasons(watched):
    folders, good = watched[0], invoices(2, 1)
    inbox = folders.inbox
    (inbox / "slow.pdf").write_bytes(good[:900])
    (inbox / "notes.pdf").write_bytes(b"words")
    (inbox / "Thumbs.db").write_bytes(b"other")
    wait_for((inbox / "failed/notes.pdf").exists)
    with (inbox / "slow.pdf").open("ab") as scanner:
        scanner.write(good[900:])
    wait_for((inbox / "done/slow.pdf").exists)
    assert [len(page_texts(part)) for part in parts_of(folders, "slow")] == [2, 1]
    (inbox / "slow.pdf").write_bytes(invoices(1))
    wait_for((inbox / "done/slow (2).pdf").exists)
    with pytest.raises(ServiceError, match="already watching"), folders.claimed():
        pass

    names = [part.name for part in parts_of(folders, "slow")]
    assert names == ["slow-001 $HOME (2).pdf", "slow-001 $HOME.pdf", "slow-002 $HOME.pdf"]
    assert visible(inbox) == ["Thumbs.db", "done", "failed"]
    assert "slow-002 $HOME.pdf" in (inbox / "done/slow (2).pdf.txt").read_text(), "it may be the same scan"
    assert (inbox / "done/slow.pdf").read_bytes() == good
    assert "not_a_pdf" in (inbox / "failed/notes.pdf.txt").read_text()


def test_photos_and_mails_are_taken_and_what_was_left_out_is_noted(watched):
    folders, mail, photo = watched[0], EmailMessage(), Image.new("L", (300, 400), 255)
    photo.paste(0, (40, 40, 260, 200))
    for name in ("one.jpg", "two.JPEG", "three.png"):
        photo.save(folders.inbox / name)
    mail["From"], mail["Subject"] = "scanner@example.com", "Post"
    mail.add_attachment(invoices(1), "application", "pdf", filename="invoice.pdf")
    mail.add_attachment(b"PK\x03\x04", "application", "zip", filename="more.zip")
    (folders.inbox / "mail.eml").write_bytes(bytes(mail))
    wait_for(lambda: all(parts_of(folders, name) for name in ("one", "two", "three")))
    # A file that could not be read is for a person to look at.
    wait_for((folders.inbox / "review/mail.eml").exists)
    assert "more.zip" in (folders.inbox / "review/mail.eml.txt").read_text()


def test_default_wait_outlasts_a_person_who_feeds_sheets_by_hand():
    assert SETTLE_SECONDS >= 2 * 12


def test_file_that_grows_after_delivery_comes_again_whole_and_says_what_came_before(watched):
    folders, watcher = watched
    done, whole = folders.inbox / "done/fed.pdf", invoices(2, 1)
    with (folders.inbox / "fed.pdf").open("wb", buffering=0) as scanner:
        scanner.write(invoices(1))
        wait_for(done.exists)
        [first] = parts_of(folders, "fed")
        first.unlink()
        scanner.seek(0)
        scanner.write(whole)
    wait_for(lambda: "'fed.pdf': 1 files had been delivered before it changed" in watcher.log)
    assert [text for part in parts_of(folders, "fed") for text in page_texts(part)] == page_texts(whole)
    before, after = Path(f"{done}.txt").read_text().split("in their place")
    assert (first.name in before, "fed-002" in before, "fed-002" in after) == (True, False, True)
    assert done.read_bytes() == whole


def with_another_page(pdf):
    """The same bytes, and after them an update that repeats the last page."""
    with pikepdf.open(BytesIO(pdf)) as opened:
        pages, root, new = opened.Root.Pages, opened.Root.objgen[0], int(opened.trailer.Size)
        kids = b" ".join(b"%d 0 R" % number for number in (*(kid.objgen[0] for kid in pages.Kids), new))
        bodies = {
            pages.objgen[0]: b"<< /Type /Pages /Kids [%b] /Count %d >>" % (kids, len(pages.Kids) + 1),
            new: opened.pages[-1].obj.unparse(resolved=True),
        }
    previous, table = re.findall(rb"startxref\s+(\d+)", pdf)[-1], b"xref\n0 1\n0000000000 65535 f \n"
    for number, body in bodies.items():
        table += b"%d 1\n%010d 00000 n \n" % (number, len(pdf))
        pdf += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    trailer = b"trailer\n<< /Size %d /Root %d 0 R /Prev %b >>\n" % (new + 1, root, previous)
    return pdf + table + trailer + b"startxref\n%d\n%%%%EOF\n" % len(pdf)


@pytest.mark.parametrize("mode", ["ab", "wb"])
def test_scanner_that_opens_its_path_again_gets_the_whole_file_split_and_is_told_what_came_before(watched, mode):
    folders, start = watched[0], invoices(1)
    whole = with_another_page(start)
    (folders.inbox / f"{mode}.pdf").write_bytes(start)
    wait_for((folders.inbox / f"done/{mode}.pdf").exists)
    [first] = parts_of(folders, mode)
    first.unlink()
    with (folders.inbox / f"{mode}.pdf").open(mode) as scanner:
        scanner.write(whole[len(start) :] if mode == "ab" else whole)
    # Two pages that are the same may or may not need review.
    places = [folders.inbox / f"done/{mode} (2).pdf", folders.inbox / f"review/{mode}.pdf"]
    [original] = wait_for(lambda: list(filter(Path.exists, places)))
    assert (original.read_bytes(), len(page_texts(original))) == (whole, 2)
    assert first.name in Path(f"{original}.txt").read_text().split("had been delivered before")[1]


def test_file_given_its_length_before_its_bytes_comes_back_from_failed(watched):
    folders, whole = watched[0], invoices(1, 1)
    with (folders.inbox / "hollow.pdf").open("wb", buffering=0) as copier:
        copier.truncate(len(whole))
        status = os.fstat(copier.fileno())
        wait_for((folders.inbox / "failed/hollow.pdf").exists)
        copier.write(whole)
        os.utime(copier.fileno(), ns=(status.st_atime_ns, status.st_mtime_ns))
    wait_for((folders.inbox / "done/hollow.pdf").exists)
    assert len(parts_of(folders, "hollow")) == 2
    assert not list(folders.inbox.glob("failed/hollow*"))


def test_original_that_is_only_touched_is_not_delivered_again(watched):
    folders, done = watched[0], watched[0].inbox / "done" / os.fsdecode(b"M\xe4rz.pdf")
    (folders.inbox / done.name).write_bytes(invoices(1))
    wait_for(done.exists)
    done.touch()
    wait_for(lambda: folders.ledger.load() or folders.ledger.get(done).signature == signature_of(done))
    assert len(parts_of(folders, "März")) == 1


def test_command_beside_a_doubtful_bundle_delivers_it_with_the_watcher_s_options(watched):
    folders, name = watched[0], "-it's $(long).pdf"
    (folders.inbox / name).write_bytes(invoices(3, 0))
    wait_for((folders.inbox / "review" / name).exists)
    note = (folders.inbox / "review" / f"{name}.txt").read_text()
    assert "forced cut" in note
    assert re.search(r"\.pdf  page.*, needs review\n    \w", note)
    assert not parts_of(folders, "it's*")
    script = f'unbundle() {{ {shlex.quote(sys.executable)} -m app "$@"; }}\n{note.splitlines()[-1]}'
    subprocess.run(["sh", "-c", script], env=servers.environment(workers=1), check=True)
    parts = parts_of(folders, "it's*")
    assert [part.name for part in parts] == [f"it's $(long)-00{number} $HOME.pdf" for number in (1, 2)]
    assert sum(len(page_texts(part)) for part in parts) == 3


def deliver(folders, original, files):
    folders.stage("ticket", files)
    return folders.put_away(original, Taken("ticket", original.name, "digest", signature_of(original)))


@pytest.mark.parametrize("steps", range(8))
def test_each_part_arrives_once_wherever_the_watcher_is_killed(tmp_path, folders, monkeypatch, steps):
    original, consumed = folders.inbox / "scan.pdf", []
    original.write_bytes(b"bundle")
    (tmp_path / "part").write_bytes(b"part")
    files = [(name, tmp_path / "part") for name in ("a.pdf", "invoice/2026/a.pdf", "letter/a.pdf")]

    def consume():
        for path in folders.outbox.rglob("*.pdf"):
            consumed.append(str(path.relative_to(folders.outbox)))
            path.unlink()

    allowed = iter(range(steps))

    def mortal(step):
        def run(source, target):
            if next(allowed, None) is None:
                raise KilledError
            return step(source, target)

        return run

    with pytest.raises(KilledError), folders.claimed(), monkeypatch.context() as patch:
        patch.setattr(Path, "rename", mortal(Path.rename))
        patch.setattr(Path, "replace", mortal(Path.replace))
        deliver(folders, original, files)
    consume()
    with (folders := Folders(folders.inbox, folders.outbox)).claimed():
        folders.resume()
        if original.exists():
            deliver(folders, original, files)
    consume()
    assert sorted(consumed) == sorted(folders.ledger.get(folders.inbox / "done/scan.pdf").parts) == list(dict(files))
    assert ((folders.inbox / "done/scan.pdf").read_bytes(), list(folders.outbox.glob(".*"))) == (b"bundle", [])


def test_bundle_that_the_first_release_committed_is_finished(folders):
    with folders.claimed():
        (committed := folders.inbox / ".unbundle/0123456789abcdef").mkdir()
        (committed / "scan.pdf").write_bytes(b"bundle")
        folders.stage(committed.name, [("scan-001.pdf", committed / "scan.pdf")])
        folders.resume()
    assert (visible(folders.outbox), visible(folders.inbox / "done")) == (["scan-001.pdf"], ["scan.pdf"])


def test_committed_bundle_whose_parts_are_out_of_reach_starts_again(tmp_path, folders):
    (original := folders.inbox / "scan.pdf").write_bytes(b"bundle")
    with folders.claimed():
        folders.stage("ticket", [("scan-1.pdf", original)])
        folders.commit(original, Taken("ticket", original.name, "digest", signature_of(original)))
    with (moved := Folders(folders.inbox, tmp_path / "other")).claimed():
        moved.resume()
    assert visible(folders.inbox) == ["scan.pdf"]


def test_outbox_that_would_feed_on_the_originals_is_refused(folders):
    for outbox in (folders.inbox, folders.inbox.parent, folders.inbox / "done"):
        with pytest.raises(ServiceError, match="OUTBOX"):
            Folders(folders.inbox, outbox)
