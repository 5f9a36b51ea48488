"""Rules for what a click or an event does."""

from pikepdf import Array, Dictionary, Object, Stream, String

from pdfio.backends.qpdf import each, name_at
from pdfio.backends.writer import Value
from pdfio.export.graphics import layer
from pdfio.export.part import Part, Schema, array, data, every_key, flat, own, plain

# Each page, annotation, field, tag, bookmark, catalog, drawing and resource dictionary has one of these keys.
_STRUCTURE = frozenset(
    {"/Parent", "/Kids", "/Pages", "/Rect", "/FT", "/Fields", "/K", "/Pg", "/First", "/Resources", "/XObject", "/Font"}
)


def destination(part: Part, value: Object) -> Value:
    place = part.destinations.place(value)
    return [part.pages[place[0]], *place[1]] if place and place[0] in part.pages else None


def action(part: Part, value: Object) -> Value:
    """An action, without whatever it would do to other parts; nothing if that is all it does."""
    if not isinstance(value, Dictionary):
        return None
    kind = name_at(value, "/S")
    copied = _ACTIONS[kind].pick(part, value) if kind in _ACTIONS else {}
    following = part.copy_each(value.get("/Next"), action)
    if kind not in _ACTIONS or (kind == b"/GoTo" and copied.get("/D") is None):
        # Put a harmless action in its place, so that the actions chained after it still run.
        return {"/S": b"/Hide", "/T": [], "/Next": following} if following else None
    if kind == b"/URI" and b":" not in value.get_bytes("/URI", b":"):
        part.has_relative_links = True
    return copied | {"/S": kind, "/Next": following or None}


triggers = every_key(action)


def media(part: Part, value: Object) -> Value:
    """Sound, video, 3D and measuring data, whose keys are too many to list. It stops at the file's structure."""
    if isinstance(value, Array):
        return array(part, value, media)
    if not isinstance(value, Dictionary | Stream):
        return value.unparse(True)
    if not _STRUCTURE.isdisjoint(value.keys()):
        return None
    return {key: part.copy(item, media) for key, item in value.items() if key not in ("/Metadata", "/PieceInfo")}


def _fields(part: Part, value: Object) -> Value:
    """Fields and annotations, given by reference or by name."""
    targets = [
        (item.unparse(True) if str(item).encode() in part.field_names else None)
        if isinstance(item, String)
        else part.copy(item, own)
        for item in each(value)
    ]
    return [target for target in targets if target is not None]


def _layer_states(part: Part, value: Object) -> Value:
    # Which layers the part has is known only when all of it is drawn.
    reference = part.writer.reserve()
    part.postponed.append(
        lambda: part.writer.write(
            reference,
            [
                state
                for item in each(value)
                if (state := part.copy_of(item, layer) if isinstance(item, Dictionary) else plain(part, item))
            ],
        )
    )
    return reference


_ADDRESS = Schema("Type FS F UF DOS Mac Unix")
_TARGET = Schema("R N P A", nested="T")
_ACTIONS: dict[bytes, Schema] = {
    b"/GoTo": Schema(rules={"/D": destination}),
    b"/GoToR": Schema("D NewWindow", rules={"/F": _ADDRESS}),
    b"/GoToE": Schema("D NewWindow", rules={"/F": _ADDRESS, "/T": _TARGET}),
    b"/Launch": Schema("NewWindow", rules={"/F": _ADDRESS, "/Win": flat}),
    b"/URI": Schema("URI IsMap"),
    b"/Named": Schema("N"),
    b"/JavaScript": Schema(rules={"/JS": data}),
    b"/Hide": Schema("H", rules={"/T": _fields}),
    b"/SubmitForm": Schema("Flags CharSet", rules={"/F": _ADDRESS, "/Fields": _fields}),
    b"/ResetForm": Schema("Flags", rules={"/Fields": _fields}),
    b"/ImportData": Schema(rules={"/F": _ADDRESS}),
    b"/SetOCGState": Schema("PreserveRB", rules={"/State": _layer_states}),
    b"/Trans": Schema(rules={"/Trans": flat}),
    b"/Sound": Schema("Volume Synchronous Repeat Mix", rules={"/Sound": media}),
    b"/Movie": Schema("Operation", rules={"/Annotation": own}),
    b"/Rendition": Schema("OP", rules={"/AN": own, "/JS": data, "/R": media}),
    b"/GoTo3DView": Schema("V", rules={"/TA": own}),
    b"/RichMediaExecute": Schema(rules={"/TA": own, "/CMD": media}),
}
