"""What a document says, before it is laid out."""

from dataclasses import dataclass
from typing import Literal

Pair = tuple[str, str]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    """`marker` hangs in the margin: a bullet or a clause number."""

    text: str
    marker: str = ""
    footnote: str = ""


@dataclass(frozen=True)
class Column:
    title: str
    width: float
    numeric: bool = False


@dataclass(frozen=True)
class Table:
    """`carried` is the running total after each row, for the line printed where a page breaks the table."""

    columns: tuple[Column, ...]
    rows: tuple[tuple[str, ...], ...]
    carried: tuple[str, ...] = ()


@dataclass(frozen=True)
class Facts:
    pairs: tuple[Pair, ...]


@dataclass(frozen=True)
class Totals:
    pairs: tuple[Pair, ...]


@dataclass(frozen=True)
class Signatures:
    """Each signer is the lines printed under one signature."""

    lead: str
    signers: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class FormRow:
    fields: tuple[Pair, ...]
    lines: int = 1


@dataclass(frozen=True)
class Question:
    text: str
    options: tuple[str, ...]
    ticked: int | None


@dataclass(frozen=True)
class Chart:
    caption: str
    bars: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Contents:
    headings: tuple[str, ...]


@dataclass(frozen=True)
class Slip:
    title: str
    pairs: tuple[Pair, ...]
    code_line: str


Block = Heading | Paragraph | Table | Facts | Totals | Signatures | FormRow | Question | Chart | Contents | Slip


@dataclass(frozen=True)
class Section:
    """Blocks that start on a new page. Sections of one `part` are numbered together where numbering restarts."""

    blocks: tuple[Block, ...]
    part: str = "body"
    landscape: bool = False
    columns: int = 1
    small_print: bool = False


Opening = Literal["business", "letter", "memo", "title", "cover", "plain"]


@dataclass(frozen=True)
class Draft:
    """`details` start with the document's number and date; `recipient` is an address, name first."""

    opening: Opening
    title: str
    subject: str
    details: tuple[Pair, ...]
    recipient: tuple[str, ...]
    sections: tuple[Section, ...]
