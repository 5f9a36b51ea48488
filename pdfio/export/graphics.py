"""Rules for what a page draws with: fonts, images, forms, colours, patterns and layers."""

from pikepdf import Array, Dictionary, Object, Stream

from pdfio.backends.qpdf import DIRECT, at, each, name_at
from pdfio.backends.writer import Entries, Value
from pdfio.export.content import CATEGORIES
from pdfio.export.part import Part, Rule, Schema, array, data, every_key, flat, plain
from pdfio.export.usage import Scope, is_drawing, key_of


def resources(part: Part, scope: Scope, source: Object | None) -> dict[str, Entries] | None:
    if not isinstance(source, Dictionary):
        part.met_malformed |= source is not None
        return None
    # pdfium looks for a name in the page's resources only where a form lacks the whole category.
    groups: dict[str, Entries] = {}
    for category in CATEGORIES:
        if (group := source.get(category)) is not None:
            groups[category] = {}
            part.met_malformed |= not isinstance(group, Dictionary)
    part.scopes.append(scope)
    for category, name in sorted(scope.found):
        groups[category][key_of(name)] = part.copy(
            scope.found[category, name], _rule(category, scope.found[category, name])
        )
    return groups


def graphic(part: Part, value: Object) -> Value:
    if isinstance(value, Array):
        return array(part, value, graphic)
    if not isinstance(value, Dictionary | Stream):
        return value.unparse(True)
    return drawing(part, value) if is_drawing(value) else _GRAPHIC.pick(part, value)


def drawing(part: Part, value: Object) -> Value:
    if not isinstance(value, Dictionary | Stream):
        return None
    return _GRAPHIC.pick(part, value) | {"/Resources": resources(part, part.usage.of(value), value.get("/Resources"))}


def is_embedded(font: Object) -> bool:
    descriptor = at((each(font.get("/DescendantFonts")) or [font])[0], "/FontDescriptor")
    return is_drawing(font) or any(at(descriptor, key) is not None for key in ("/FontFile2", "/FontFile3", "/FontFile"))


def layer(part: Part, value: Object) -> Value:
    """A layer, a rule over several, or an array of them."""
    if isinstance(value, Array):
        return array(part, value, layer)
    if not isinstance(value, Dictionary):
        return plain(part, value)
    if name_at(value, "/Type") != b"/OCMD" and value.objgen != DIRECT and (reference := part.copy_of(value, layer)):
        part.layers[value.objgen] = reference
    return _LAYER.pick(part, value)


def unowned_files(part: Part, value: Object) -> Value:
    """Files attached to something that other parts may hold too."""
    part.unowned_files += each(value)
    return None


def _rule(category: str, resource: Object) -> Rule:
    if category == "/Properties":
        is_layer = name_at(resource, "/Type") in (b"/OCG", b"/OCMD")
        return layer if is_layer else flat if isinstance(resource, Dictionary) else unowned_files
    return graphic


def _halftone(part: Part, value: Object) -> Value:
    """A halftone of type 5 holds one for each colorant, under the colorant's name."""
    return _BY_NAME(part, value) if value.get_int("/HalftoneType") == 5 else graphic(part, value)


_BY_NAME = every_key(graphic)
_LAYER = Schema("Type Name Intent P", rules={"/Usage": every_key(flat), "/OCGs": layer, "/VE": layer})
_GRAPHIC = Schema(
    # Forms, groups and masks
    "Type Subtype FormType BBox Matrix StructParent StructParents Name S I K BC "
    # Images
    "Width Height BitsPerComponent Intent ImageMask Decode Interpolate SMaskInData Matte "
    # Fonts
    "BaseFont FirstChar LastChar Widths FontBBox FontMatrix DW W DW2 W2 BaseEncoding Differences Registry Ordering "
    "Supplement CMapName WMode FontName FontFamily FontStretch FontWeight Flags ItalicAngle Ascent Descent Leading "
    "CapHeight XHeight StemV StemH AvgWidth MaxWidth MissingWidth CharSet Lang Panose Length1 Length2 Length3 "
    # Colours and functions
    "N Range WhitePoint BlackPoint Gamma Components PrintingOrder FunctionType Domain Size BitsPerSample Order Encode "
    "C0 C1 Bounds "
    # Patterns and shadings
    "PatternType PaintType TilingType XStep YStep ShadingType Background AntiAlias Coords Extend BitsPerCoordinate "
    "BitsPerFlag VerticesPerRow "
    # Graphics states and halftones
    "LW LC LJ ML D RI OP op OPM FL SM SA BM CA ca AIS TK UseBlackPtComp HTO HalftoneType HalftoneName Frequency Angle "
    "AccurateScreens Xsquare Ysquare Width2 Height2",
    rules={
        "/Group /CS /G /TR /TR2 /ColorSpace /Mask /SMask": graphic,
        "/Font /Encoding /DescendantFonts /CIDSystemInfo /FontDescriptor /Style /ToUnicode /UseCMap": graphic,
        "/FontFile /FontFile2 /FontFile3 /Alternate /Process /MixingHints /Function /Functions": graphic,
        "/Shading /ExtGState /BG /BG2 /UCR /UCR2 /SpotFunction /TransferFunction": graphic,
        "/Colorants /Solidities /DotGain /FD": _BY_NAME,
        "/HT": _halftone,
        "/CharProcs": every_key(data),
        "/CIDToGIDMap /CIDSet": data,
        "/OC": layer,
        "/AF": unowned_files,
    },
)
