"""The base of every error that a user may see, and what can be wrong with a file."""


class CodedError(Exception):
    """`code` is stable, for programs. `detail` names the cause and the remedy, for people."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code, self.detail = code, detail

    def __str__(self) -> str:
        return self.detail


class PdfError(CodedError):
    """A file that cannot be read or written."""
