"""Encrypt parts as their bundle was. Until then they are only in memory."""

import io
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import pikepdf

from pdfio.backends.qpdf import decoded
from pdfio.backends.writer import PdfWriter, name_tree, text
from pdfio.export.attachments import Attachment

_NOTICE = b"BT /F 12 Tf 40 100 Td (The protected file is in this PDF's list of attachments.) Tj ET"


def encryption_like(bundle: pikepdf.Pdf, password: str) -> pikepdf.Encryption | None:
    """The same password and restrictions. An owner password that was not given is replaced by one nobody knows."""
    if not bundle.is_encrypted:
        return None
    owner = password if password and bundle.owner_password_matched else secrets.token_hex(16)
    # AES-256 derives its key slowly on purpose, which protects nothing where anyone may open the file.
    return pikepdf.Encryption(owner=owner, user=password, R=6 if password else 4, allow=bundle.allow)


@contextmanager
def protected(file: BinaryIO, encryption: pikepdf.Encryption | None) -> Iterator[BinaryIO]:
    """Where to write a PDF so that it reaches `file` with this encryption."""
    if encryption is None:
        yield file
        return
    clear, sealed = io.BytesIO(), io.BytesIO()
    yield clear
    with pikepdf.open(clear) as pdf:
        # Without these, qpdf recompresses streams and rewrites the XMP.
        pdf.save(sealed, encryption=encryption, compress_streams=False, fix_metadata_version=False)
    file.write(sealed.getbuffer())


def write_wrapper(file: BinaryIO, attachment: Attachment) -> None:
    """A one-page PDF that carries an attachment, so that the attachment can have a password."""
    writer = PdfWriter(file, "1.7")
    tree, name = writer.reserve(), text(attachment.name)
    font = {"/Type": b"/Font", "/Subtype": b"/Type1", "/BaseFont": b"/Helvetica"}
    page = writer.add(
        {
            "/Type": b"/Page",
            "/Parent": tree,
            "/MediaBox": [0, 0, 420, 200],
            "/Resources": {"/Font": {"/F": font}},
            "/Contents": writer.add_stream({}, _NOTICE),
        }
    )
    writer.write(tree, {"/Type": b"/Pages", "/Kids": [page], "/Count": 1})
    stream = writer.add_stream({"/Type": b"/EmbeddedFile"}, decoded(attachment.stream))
    specification = writer.add({"/Type": b"/Filespec", "/F": name, "/UF": name, "/EF": {"/F": stream}})
    files = name_tree({bytes(pikepdf.String(attachment.name)): specification})
    writer.finish({"/Pages": tree, "/PageMode": b"/UseAttachments", "/Names": {"/EmbeddedFiles": files}})
