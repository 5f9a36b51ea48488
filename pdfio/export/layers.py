"""The layers of each part, shown or hidden as they were."""

from collections import Counter, defaultdict

from pikepdf import Array, Dictionary, Object, String

from pdfio.backends.qpdf import Identity, at, each, first_visit
from pdfio.backends.writer import Entries, Value, text
from pdfio.export.ownership import Branches, Forest, Node, branches
from pdfio.export.part import Part, Schema

_SETTINGS = Schema("BaseState Intent ListMode")
_EVENT = Schema("Event Category")


class Layers:
    def __init__(self, catalog: Object) -> None:
        properties = catalog.get("/OCProperties")
        self._listed = {layer.objgen: position for position, layer in enumerate(each(at(properties, "/OCGs")))}
        default = at(properties, "/D")
        self._default = _Configuration(default if isinstance(default, Dictionary) else Dictionary())
        self._others = [
            _Configuration(other) for other in each(at(properties, "/Configs")) if isinstance(other, Dictionary)
        ]

    def write(self, part: Part) -> Value:
        """The part's `/OCProperties`. All that it draws must have been copied."""
        layers = sorted(part.layers.keys() & self._listed.keys(), key=self._listed.__getitem__)
        if not layers:
            return None
        others = [
            other.cut(part, layers, f"View {number}")
            for number, other in enumerate(self._others, 1)
            if not other.switched or not other.switched.isdisjoint(layers)
        ]
        return {
            "/OCGs": [part.layers[layer] for layer in layers],
            "/D": self._default.cut(part, layers, "Default"),
            "/Configs": others or None,
        }


class _Configuration:
    def __init__(self, source: Object) -> None:
        self._source = source
        self._lists = {key: _identities(source.get(key)) for key in ("/ON", "/OFF", "/Locked")}
        self.switched = self._lists["/ON"] | self._lists["/OFF"]
        self._events = [(event, _identities(event.get("/OCGs"))) for event in each(source.get("/AS"))]
        self._radio_groups: dict[Identity, list[int]] = defaultdict(list)
        for number, group in enumerate(each(source.get("/RBGroups"))):
            for layer in _identities(group):
                self._radio_groups[layer].append(number)
        self._forest, self._sizes = Forest(), Counter[Node]()
        self._places: dict[Identity, list[Node]] = defaultdict(list)
        self._add_panel(each(source.get("/Order")), None, set())

    def cut(self, part: Part, layers: list[Identity], neutral_name: str) -> Entries:
        def among(members: set[Identity]) -> list[Value]:
            return [part.layers[layer] for layer in layers if layer in members]

        groups = defaultdict(list)
        for layer in layers:
            for number in self._radio_groups.get(layer, ()):
                groups[number].append(part.layers[layer])
        name = self._source.get("/Name")
        named_for_own = isinstance(name, String) and 0 < len(self.switched) == len(among(self.switched))
        tree = branches(node for layer in layers for node in self._places.get(layer, ()))
        return (
            _SETTINGS.pick(part, self._source)
            | {key: among(members) or None for key, members in self._lists.items()}
            | {
                "/Name": self._source["/Name"].unparse(True) if named_for_own else text(neutral_name),
                "/Order": self._panel(part, tree, None)[0] or None,
                "/RBGroups": [*groups.values()] or None,
                "/AS": [
                    _EVENT.pick(part, event) | {"/OCGs": own}
                    for event, members in self._events
                    if (own := among(members))
                ]
                or None,
            }
        )

    def _add_panel(self, items: list[Object], parent: Node | None, seen: set[Identity]) -> int:
        """Index the tree that a viewer lists, and count its layers. An array holds a label's or a layer's children."""
        count, previous = 0, None
        for item in items:
            if isinstance(item, Dictionary):
                previous = self._forest.add(item, parent)
                self._places[item.objgen].append(previous)
                count += 1
            elif isinstance(item, Array) and first_visit(item, seen) and (children := each(item)):
                labelled = isinstance(children[0], String)
                node = self._forest.add(children[0], parent) if labelled else previous or parent
                size = self._add_panel(children, node, seen)
                if labelled and node:
                    self._sizes[node] = size
                count, previous = count + size, None
        return count

    def _panel(self, part: Part, tree: Branches, parent: Node | None) -> tuple[list[Value], int]:
        items, count = list[Value](), 0
        for node in tree[parent]:
            children, size = self._panel(part, tree, node)
            count += size
            if isinstance(node.value, String):
                # A label that also covers other parts' layers could reveal their names.
                items += [[node.value.unparse(True), *children]] if size == self._sizes[node] else children
            elif node.value.objgen in part.layers:
                items += [part.layers[node.value.objgen], *([children] if children else [])]
                count += 1
            else:
                items += children
        return items, count


def _identities(layers: Object | None) -> set[Identity]:
    return {layer.objgen for layer in each(layers)}
