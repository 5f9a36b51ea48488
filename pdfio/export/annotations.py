"""Rules for notes, links, stamps and widgets."""

from pikepdf import Dictionary, Object, Stream, String

from pdfio.backends.qpdf import entries, name_at
from pdfio.backends.writer import Entries, Value
from pdfio.export.actions import action, destination, media, triggers
from pdfio.export.attachments import file
from pdfio.export.graphics import drawing, graphic, layer
from pdfio.export.part import Part, Schema, data, every_key, flat, own


def annotation(part: Part, value: Object) -> Entries:
    """An annotation, short of its page and of what it holds as a field."""
    copied = _ANNOTATION.pick(part, value)
    subtype = name_at(value, "/Subtype")
    if subtype == b"/Popup":
        copied["/Parent"] = part.copy(value.get("/Parent"), own)
        if copied["/Parent"] is None and value.get("/Parent") is not None:
            # A pop-up shows the text of its parent annotation.
            return {key: copied.get(key) for key in ("/Type", "/Subtype", "/Rect", "/F")}
    if copied.get("/IRT") is None:
        copied.pop("/RT", None)
    return copied


def appearances(value: Object) -> list[Object]:
    """The forms that draw an annotation."""
    looks = [look for _, look in entries(value.get("/AP"))]
    return [form for form in looks + [form for look in looks for _, form in entries(look)] if isinstance(form, Stream)]


def default_appearance(part: Part, value: Object) -> Value:
    if not isinstance(value, String):
        return None
    part.default_appearances.add(bytes(value))
    return value.unparse(True)


def _appearance(part: Part, value: Object) -> Value:
    if isinstance(value, Dictionary):
        return {state: part.copy(form, drawing) for state, form in entries(value) if isinstance(form, Stream)}
    return drawing(part, value)


_ANNOTATION = Schema(
    "Type Subtype Rect Contents NM M F AS Border C StructParent CA ca BM Lang T CreationDate Subj RT IT Open Name "
    "State StateModel H QuadPoints Q DS CL RD LE L IC LL LLE Cap LLO CP CO Vertices Path Sy InkList OverlayText Repeat "
    "Rotate Rotation 3DI 3DB MN",
    rules={
        "/AP": every_key(_appearance),
        "/MK": Schema("R BC BG CA RC AC TP", rules={"/I /RI /IX": graphic, "/IF": flat}),
        "/RO": drawing,
        "/OC": layer,
        "/DA": default_appearance,
        "/RC": data,
        "/Dest": destination,
        "/A /PA": action,
        "/AA": triggers,
        "/IRT /Popup": own,
        "/FS /AF": file,
        "/BS /BE /FixedPrint /ExData /PMD": flat,
        "/Measure /Sound /Movie /3DD /3DV /3DA /RichMediaContent /RichMediaSettings": media,
    },
)
