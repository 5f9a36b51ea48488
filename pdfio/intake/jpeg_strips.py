"""The JPEG strips of a TIFF page as one JPEG, without decoding them."""

import struct
from collections.abc import Sequence

_BASELINE, _SCAN, _RESTART_INTERVAL = 0xC0, 0xDA, 0xDD
_START, _END = b"\xff\xd8", b"\xff\xd9"


def join_strips(strips: Sequence[bytes], tables: bytes, height: int) -> bytes | None:
    """A strip starts afresh just as data does after a restart marker. None where the strips are not coded alike."""
    start = tables.removesuffix(_END) or _START
    if len(strips) == 1:
        return start + strips[0].removeprefix(_START)
    pieces = [_pieces(strip) for strip in strips]
    if not all(pieces):
        return None
    headers, frames, scans = zip(*filter(None, pieces), strict=True)
    rows, width = struct.unpack_from(">HH", frames[0], 5)
    sampling = frames[0][11::3] if frames[0][9] > 1 else b"\x11"
    block_width, block_height = 8 * max(byte >> 4 for byte in sampling), 8 * max(byte & 15 for byte in sampling)
    interval = -(-width // block_width) * (rows // block_height)
    if len(set(headers)) > 1 or len(set(frames[:-1])) > 1 or rows % block_height or max(interval, height) > 0xFFFF:
        return None
    frame = frames[0][:5] + struct.pack(">H", height) + frames[0][7:]
    restarts = struct.pack(">BBHH", 0xFF, _RESTART_INTERVAL, 4, interval)
    data = b"".join(scan + bytes([0xFF, 0xD0 + number % 8]) for number, scan in enumerate(scans))
    return start + frame + restarts + headers[0] + data[:-2] + _END


def _pieces(strip: bytes) -> tuple[bytes, bytes, bytes] | None:
    """A baseline JPEG's tables and scan header, its frame header, and its coded data."""
    header, frame, position = b"", b"", len(_START)
    while position < len(strip):
        marker, length = struct.unpack_from(">xBH", strip, position)
        segment = strip[position : position + 2 + length]
        position += 2 + length
        if marker == _RESTART_INTERVAL:
            return None
        if marker == _BASELINE:
            frame = segment
        else:
            header += segment
        if marker == _SCAN:
            whole_scan = frame and segment[4] == frame[9]
            return (header, frame, strip[position:].rpartition(_END)[0]) if whole_scan else None
    return None
