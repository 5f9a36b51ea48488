"""The form fields of each part."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pikepdf import Dictionary, Name, Object, Stream

from pdfio.backends.qpdf import DIRECT, Identity, at, each, entries, first_visit, name_at
from pdfio.backends.writer import Entries, Value
from pdfio.export.actions import triggers
from pdfio.export.annotations import appearances, default_appearance
from pdfio.export.content import named_in
from pdfio.export.graphics import resources
from pdfio.export.ownership import DROPPED, SHARED, Branches, Forest, Node, branches
from pdfio.export.part import Part, Schema, data, plain
from pdfio.export.usage import key_of

_VALUES = ("/V", "/DV", "/RV", "/Opt", "/I", "/TI")
_FIELD = Schema("FT Ff T Q DS MaxLen", rules={"/DA": default_appearance})
_DESCRIPTION = Schema("TU TM", rules={"/AA": triggers})
_FORM = Schema("NeedAppearances Q", rules={"/DA": default_appearance})


class Fields:
    def __init__(self, catalog: Object, annotations: Sequence[Sequence[Object]], owners: Sequence[int]) -> None:
        self._form = catalog.get("/AcroForm")
        self._forest, self._nodes = Forest(), dict[Identity, Node]()
        self._positions: dict[Node, int] = {}
        pending: list[tuple[Object, Node | None, int]] = [(field, None, 0) for field in each(at(self._form, "/Fields"))]
        pending.reverse()
        seen = set[Identity]()
        while pending:
            field, parent, position = pending.pop()
            if isinstance(field, Dictionary) and first_visit(field, seen):
                node = self._node(field, parent)
                self._positions[node] = position
                pending += reversed([(kid, node, index) for index, kid in enumerate(each(field.get("/Kids")))])
        for on_page, owner in zip(annotations, owners, strict=True):
            for annotation in on_page:
                if name_at(annotation, "/Subtype") == b"/Widget":
                    self._forest.claim(self._node(annotation, None), owner)
        for node in self._forest.nodes:
            if node.owner is None and node.value.get("/Rect") is not None:
                self._forest.claim(node, DROPPED)
        self._forest.settle()
        self._calculated = {field.objgen: order for order, field in enumerate(each(at(self._form, "/CO")))}
        self.signed = catalog.get("/Perms") is not None or any(_signature(node.value) for node in self._forest.nodes)

    def adopt(self, part: Part) -> Branches:
        """Give the part its fields, before any action can refer to them."""
        tree = branches(self._forest.claimed.get(part.number, ()))
        names: dict[Node | None, str] = {None: ""}
        for node in filter(None, tree):
            names[node] = ".".join(filter(None, (names[node.parent], node.value.get_str("/T", ""))))
        part.field_names = {name.encode() for name in names.values()}
        for node in filter(None, tree):
            if node.value.objgen != DIRECT:
                part.adopt(node.value)
        return tree

    def write(self, part: Part, tree: Branches, widgets: Mapping[Identity, Entries]) -> Value:
        """Write the fields, add their keys to the entries of their widgets, and return the part's `/AcroForm`."""
        references = {node: part.adopt(node.value) for node in filter(None, tree)}
        inherited: dict[Node | None, set[str]] = defaultdict(set)
        for node in reversed(references):
            field, kids = node.value, tree[node]
            part.met_malformed |= not isinstance(field.get("/Parent", field), Dictionary)
            # A field that spans parts keeps a value only if one of this part's widgets shows it.
            wanted = inherited[node] if kids and node.owner == SHARED else set(_VALUES)
            inherited[node.parent] |= {key for key in wanted if field.get(key) is None}
            copied = _FIELD.pick(part, field) | {key: part.copy(field.get(key), data) for key in sorted(wanted)}
            if node.owner != SHARED or not kids or kids[0].value.get("/T") is None:
                copied |= _DESCRIPTION.pick(part, field)
            if kids and node.owner == SHARED and _field_type(node) == b"/Btn":
                copied |= self._own_buttons(part, field, kids)
            if (defaults := field.get("/DR")) is not None:
                fonts = part.usage.resolve(named_in(field.get_bytes("/DA", b"")), defaults)
                copied["/DR"] = resources(part, fonts, defaults)
            copied["/Parent"] = references[node.parent] if node.parent else None
            if field.objgen in widgets:
                widgets[field.objgen].update(copied)
            else:
                part.writer.write(references[node], copied | {"/Kids": [references[kid] for kid in kids] or None})
        if not isinstance(self._form, Dictionary | Stream) or not (references or part.default_appearances):
            return None
        form = _FORM.pick(part, self._form)
        defaults = self._form.get("/DR")
        uses = set().union(*map(named_in, part.default_appearances))
        uses.update(*(part.usage.of(look).missing for node in references for look in appearances(node.value)))
        calculated = sorted(
            (self._calculated[node.value.objgen], reference)
            for node, reference in references.items()
            if node.value.objgen in self._calculated
        )
        return form | {
            "/Fields": [references[root] for root in tree[None]],
            "/DR": resources(part, part.usage.resolve(uses, defaults), defaults),
            "/CO": [reference for _, reference in calculated] or None,
        }

    def _node(self, field: Object, listed_under: Node | None) -> Node:
        """The node of a field, under the ancestors that `/Parent` names, since values are inherited from those."""
        chain, seen = [], set[Identity]()
        above: Object | None = field
        while isinstance(above, Dictionary) and above.objgen not in self._nodes and first_visit(above, seen):
            chain.append(above)
            above = above.get("/Parent")
        node = self._nodes.get(above.objgen) if above is not None else listed_under if len(chain) == 1 else None
        for link in reversed(chain):
            node = self._forest.add(link, node)
            if link.objgen != DIRECT:
                self._nodes[link.objgen] = node
        assert node is not None
        return node

    def _own_buttons(self, part: Part, field: Object, kids: list[Node]) -> Entries:
        """What changes in a group of buttons that spans parts: its values name buttons, which may be elsewhere."""
        states = {state for kid in kids for state, _ in entries(at(kid.value, "/AP", "/N"))}
        changed: Entries = {
            key: b"/Off"
            for key in ("/V", "/DV")
            if isinstance(state := field.get(key), Name) and key_of(state.unparse(True)) not in states
        }
        if options := each(field.get("/Opt")):
            positions = [self._positions.get(kid, len(options)) for kid in kids]
            changed["/Opt"] = [
                part.copy(options[index], plain) if index < len(options) else b"()" for index in positions
            ]
        return changed


def _field_type(node: Node | None) -> bytes:
    while node is not None and not name_at(node.value, "/FT"):
        node = node.parent
    return name_at(node.value, "/FT") if node else b""


def _signature(field: Object) -> bool:
    """Only a signature's value is a dictionary, and so no rule copies it."""
    return isinstance(field.get("/V"), Dictionary)
