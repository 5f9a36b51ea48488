"""Decide whether an upload is a bundle that can be split, and say why not."""

from pathlib import Path

from pdfio.bundle import Bundle
from pdfio.intake.containers import join_container
from pdfio.intake.opening import Container, open_file
from pdfio.limits import Limits


def admit(upload: Path, workdir: Path, password: str | None, limits: Limits) -> Bundle:
    """Check an upload. A copy, where one is needed, is written to `workdir`, encrypted if the upload is."""
    opened = open_file(upload, workdir, password, limits)
    return join_container(opened, workdir, password, limits) if isinstance(opened, Container) else opened.on_disk()
