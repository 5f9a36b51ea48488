"""An upload that has passed intake."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Member:
    """A file in a mail or a portfolio, and its `pages` in the bundle, half-open. One that was not read has a `code`
    and a `detail` in their place. It is `minor` if it is plainly no document, as a logo or a signature is."""

    name: str
    pages: tuple[int, int] | None = None
    code: str | None = None
    detail: str | None = None
    minor: bool = False


@dataclass(frozen=True)
class Bundle:
    """A PDF in which pdfium and pikepdf see the same pages: the upload, or a converted, repaired or joined copy."""

    path: Path
    pages: int
    needs_password: bool = False
    warnings: tuple[str, ...] = ()
    members: tuple[Member, ...] = ()

    @property
    def member_starts(self) -> frozenset[int]:
        """The pages, after the first, at which another file begins."""
        return frozenset(member.pages[0] for member in self.members if member.pages) - {0}

    @property
    def lacks_documents(self) -> bool:
        """Whether a file that may be a document could not be read."""
        return any(member.code and not member.minor for member in self.members)

    def key(self, password: str | None) -> str:
        """The password to open it with. One that it does not need would be refused."""
        return (password or "") if self.needs_password else ""
