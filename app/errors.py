"""What each failure means: its HTTP status, and whether to try again."""

import errno
import os
import traceback
from enum import Enum, auto

from pdfio.errors import CodedError


class ServiceError(CodedError):
    """A request that the service cannot carry out."""


class Cause(Enum):
    """Whose fault a failure is, and so whether to try again."""

    INPUT = auto()
    """The file or an option. Another try would fail in the same way."""
    CRASH = auto()
    """A process died, or Unbundle has a bug. The file may be the trigger, so it gets only a few tries."""
    SURROUNDINGS = auto()
    """The disk, a store, the model or the installation. Any file would fail until that is mended."""


_UNAVAILABLE = (
    "broken_installation",
    "checkpoint_mismatch",
    "device_unavailable",
    "encoder_unavailable",
    "io_error",
    "model_unavailable",
    "ocr_unavailable",
    "shutting_down",
    "store_unavailable",
)
_CAUSES = {
    **dict.fromkeys(("worker_crashed", "training_crashed", "internal_error"), Cause.CRASH),
    **dict.fromkeys((*_UNAVAILABLE, "disk_full", "invalid_setting", "store_mismatch"), Cause.SURROUNDINGS),
}
_CRASH_TRIES = 3
_MACHINE_FAULTS = (errno.EIO, errno.ESTALE, errno.EROFS, errno.EMFILE, errno.ENFILE, errno.ENOTCONN, errno.EHOSTDOWN)

# Any other code says that a file or an option cannot be used: 422.
_STATUSES = {
    400: ("bad_request",),
    401: ("key_required", "wrong_key"),
    403: ("admin_key_required", "foreign_host", "foreign_origin"),
    404: ("not_found",),
    405: ("method_not_allowed",),
    408: ("upload_stalled",),
    409: ("not_done", "bundle_failed", "password_protected", "source_not_kept", "model_outdated"),
    412: ("stale_revision",),
    413: ("upload_too_large", "too_many_pages", "content_too_large", "output_too_large"),
    416: ("range_not_satisfiable",),
    429: ("overloaded", "backlog_full"),
    500: ("internal_error", "invalid_setting", "store_mismatch", "training_crashed"),
    503: _UNAVAILABLE,
    507: ("disk_full",),
}
_STATUS_OF = {code: status for status, codes in _STATUSES.items() for code in codes}

DISK_FULL = "The disk is full, so nothing was kept. Free some space and try again."


def status_of(error: CodedError) -> int:
    return _STATUS_OF.get(error.code, 422)


def cause_of(error: CodedError) -> Cause:
    return _CAUSES.get(error.code, Cause.INPUT)


def worth_retrying(error: CodedError, tries: int) -> bool:
    """Whether to try again after `tries` attempts, the last of which ended in `error`."""
    cause = cause_of(error)
    return cause is Cause.SURROUNDINGS or (cause is Cause.CRASH and tries < _CRASH_TRIES)


def explain(error: BaseException) -> CodedError:
    """The error as a user may see it. An unforeseen error's message is left out: it may quote a document."""
    if isinstance(error, CodedError):
        return error
    if _is_disk_full(error):
        return ServiceError("disk_full", DISK_FULL)
    if isinstance(error, OSError) and error.errno in _MACHINE_FAULTS:
        cause = os.strerror(error.errno or 0)
        return ServiceError("io_error", f"The machine could not read or write a file ({cause}). Check its disks.")
    if isinstance(error, ImportError):
        return ServiceError("broken_installation", f"A library cannot be loaded ({error}). Install Unbundle again.")
    return ServiceError("internal_error", f"Unbundle failed with {type(error).__name__}. Its log says where.")


def trace(error: BaseException) -> str:
    """Where an error arose, without its message."""
    remote = getattr(error, "remote_trace", "")
    return f"{type(error).__name__} at\n{''.join(traceback.format_tb(error.__traceback__, limit=-8))}{remote}"


def where(error: BaseException) -> str:
    """For the log: the trace of an error that Unbundle did not foresee, and nothing for the others."""
    return trace(error) if explain(error).code in ("internal_error", "io_error") else ""


def _is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return True
    # qpdf and SQLite give no error number, only a message.
    return "No space left on device" in str(error) or "database or disk is full" in str(error)
