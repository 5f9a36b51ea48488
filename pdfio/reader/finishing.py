"""What makes pages ready to file, found while they are read: their turns, and text for those that are pictures."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from pdfio.export.hidden_text import text_layer
from pdfio.options import ReadOptions
from pdfio.page import Page
from pdfio.reader import page_picture
from pdfio.reader.upright import hides_real_words, is_set_upright

if TYPE_CHECKING:
    from pdfio.scan.orientation import Layout


@dataclass(frozen=True)
class Finishing:
    """Give `look_at` to `read_pages`. It fills `turns` and `text_layers`, and leaves the pages as they are read."""

    options: ReadOptions
    upright: bool
    add_text: bool
    turns: dict[int, int] = field(default_factory=dict)
    text_layers: dict[int, bytes] = field(default_factory=dict)

    def look_at(self, index: int, page: pdfium.PdfPage, read: Page, layout: "Layout | None") -> None:
        """A wrong turn is worse than none, so it takes more evidence than reading does."""
        turn = 0
        if layout is not None:
            turn = self._finish_scan(index, page, layout)
        elif self.upright and read.lines and not read.scanned:
            turn = read.rotation if read.rotation and is_set_upright(page) else 0
        elif self.upright and read.lines and (read.rotation or not hides_real_words(read)):
            turn = self._turn_of_picture(page, read.rotation)
        if self.upright and turn:
            self.turns[index] = turn

    def _finish_scan(self, index: int, page: pdfium.PdfPage, layout: "Layout") -> int:
        from pdfio.reader.hidden_words import hidden_words
        from pdfio.scan.second_opinion import checked_layout

        layout, sure = checked_layout(layout)
        if self.add_text and (layer := text_layer(hidden_words(page, layout))):
            self.text_layers[index] = layer
        return 90 * layout.quarters * sure

    def _turn_of_picture(self, page: pdfium.PdfPage, turned_already: int) -> int:
        """Another program's hidden text need not lie as the picture does."""
        from pdfio.scan.cleanup import level_sheet
        from pdfio.scan.orientation import upright_layout
        from pdfio.scan.recogniser import load_recogniser
        from pdfio.scan.second_opinion import checked_layout
        from pdfio.scan.segments import runs_sideways, text_ink

        sheet = level_sheet(page_picture(page))
        layout, sure = checked_layout(upright_layout(sheet, load_recogniser(self.options.ocr_model)))
        if sure:
            return (turned_already + 90 * layout.quarters) % 360
        # OCR cannot read every script. It is then enough that the picture's lines run as the hidden ones do.
        return turned_already * (is_set_upright(page) and not runs_sideways(text_ink(sheet.level)))
