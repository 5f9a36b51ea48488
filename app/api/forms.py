"""Reading an upload's form as clients really send it, and refusing what would otherwise be dropped in silence."""

from collections import Counter
from contextlib import aclosing
from typing import Any

from fastapi import HTTPException, Request
from python_multipart.multipart import parse_options_header
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from app.api.problems import quoted
from app.errors import ServiceError
from app.options import PAGE_LISTS

_FILE = "file"
# What Python, Java and JavaScript clients send for a value that was not given.
_NOTHING = ("None", "null", "undefined")
_LONGEST_PATH = 4096
_LIKE_THIS = "curl -F file=@bundle.pdf"


def check_envelope(request: Request) -> None:
    """What can be refused before the body is read."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise ServiceError(
            "invalid_option", f"Send a multipart/form-data body with the file in the field `file`, as in: {_LIKE_THIS}"
        )
    if names := list(request.query_params):
        raise ServiceError(
            "invalid_option",
            f"{quoted(names[0])} is in the address, where no option is read. Send options as fields of the form, "
            f"as in: {_LIKE_THIS} -F max_pages=5",
        )


class UploadRequest(Request):
    async def form(self, **limits: Any) -> FormData:  # type: ignore[override]
        try:
            async with aclosing(self.stream()) as stream:
                form = await _Parser(self.headers, stream, **limits).parse()
        except MultiPartException as error:
            raise HTTPException(400, error.message) from None
        try:
            return await _checked(form)
        except BaseException:
            await form.close()
            raise


class _Parser(MultiPartParser):
    def on_headers_finished(self) -> None:
        # Starlette would read a file that has no name as a short text.
        part = self._current_part
        _, options = parse_options_header(part.content_disposition)
        if options.get(b"name") == _FILE.encode() and b"filename" not in options:
            part.content_disposition = b'form-data; name="file"; filename=""'
        super().on_headers_finished()


async def _checked(form: FormData) -> FormData:
    given = [(name, value) for name, value in form.multi_items() if name == "password" or value not in _NOTHING]
    for name, count in Counter(name for name, _ in set(given)).items():
        if count > 1 and name == _FILE:
            raise ServiceError("invalid_option", f"The form holds {count} files. Send each in a request of its own.")
        if count > 1 and name not in PAGE_LISTS:
            raise ServiceError("invalid_option", f"{quoted(name)} is given {count} different values. Give it one.")
    if misplaced := [name for name, value in given if name != _FILE and isinstance(value, UploadFile)]:
        raise ServiceError(
            "invalid_option",
            f"{quoted(misplaced[0])} holds a file, and only `file` takes one. Send options as text: with curl, "
            "-F 'ranges=<PATH' reads it from a file.",
        )
    if isinstance(file := form.get(_FILE), UploadFile) and await _is_path(file):
        raise ServiceError(
            "invalid_option", f"`file` holds a line of text, not a file. With curl, put @ before the path: {_LIKE_THIS}"
        )
    return FormData(given)


async def _is_path(file: UploadFile) -> bool:
    if file.filename or not 0 < (file.size or 0) <= _LONGEST_PATH:
        return False
    content = await file.read()
    await file.seek(0)
    return content.decode(errors="replace").isprintable()
