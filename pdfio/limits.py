"""How large a bundle may be."""

from dataclasses import dataclass

from pdfio.errors import PdfError


@dataclass(frozen=True)
class Limits:
    """Ceilings for one bundle. `stream_bytes` and `image_pixels` hold for each stream and each image.

    `members` and `member_bytes` hold for all the files in a mail or a portfolio.
    """

    pages: int = 5_000
    decompressed_bytes: int = 8 << 30
    stream_bytes: int = 256 << 20
    image_pixels: int = 600_000_000
    output_bytes: int = 4 << 30
    members: int = 500
    member_bytes: int = 1 << 30

    def check_pages(self, count: int) -> None:
        if count > self.pages:
            raise PdfError("too_many_pages", f"The file has more than {self.pages:,} pages. Send it in smaller pieces.")

    def check_image(self, width: int, height: int) -> None:
        if width * height > self.image_pixels:
            raise PdfError(
                "content_too_large",
                f"An image has {width:,} by {height:,} pixels; the limit is {self.image_pixels:,} in all. "
                "Scan it at a lower resolution.",
            )

    def check_decompressed(self, size: int) -> None:
        if size > self.decompressed_bytes:
            raise PdfError(
                "content_too_large",
                f"The file decompresses to more than {self.decompressed_bytes:,} bytes. Send it in smaller pieces.",
            )

    def check_members(self, count: int) -> None:
        if count > self.members:
            raise PdfError("content_too_large", f"The file holds more than {self.members:,} files. Send fewer at once.")

    def check_member_bytes(self, size: int) -> None:
        if size > self.member_bytes:
            raise PdfError(
                "content_too_large", f"The files inside take more than {self.member_bytes:,} bytes. Send fewer at once."
            )

    def check_output(self, size: int) -> None:
        if size > self.output_bytes:
            raise PdfError(
                "output_too_large",
                f"The parts would take more than {self.output_bytes:,} bytes, since each needs its own copy of the "
                "fonts and pictures that it uses. Send the file in smaller pieces.",
            )

    def stream_error(self) -> PdfError:
        return PdfError(
            "content_too_large",
            f"A stream in the file decompresses to more than {self.stream_bytes:,} bytes. "
            "Print the file to a new PDF and send that.",
        )
