"""The accessibility tags of each part."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pikepdf import Array, Dictionary, Integer, Name, Object, String

from pdfio.backends.qpdf import Identity, at, each, entries, first_visit, name_at
from pdfio.backends.writer import Entries, Value, name_tree, number_tree
from pdfio.export.attachments import file
from pdfio.export.graphics import drawing, graphic, unowned_files
from pdfio.export.ownership import DROPPED, SHARED, Branches, Forest, Node, branches, follow_pages
from pdfio.export.part import Part, Schema, every_key, own, plain
from pdfio.export.usage import key_of

# The parent tree has a slot for each number up to the highest, so an absurd one must not size it.
_HIGHEST_MARK = 200_000


class Tags:
    """An element that spans parts keeps its role in each, but none of its words: they may describe any of them."""

    def __init__(
        self, catalog: Object, pages: Sequence[Object], annotations: Sequence[Sequence[Object]], owners: Sequence[int]
    ) -> None:
        self._root, self._pages = catalog.get("/StructTreeRoot"), pages
        self._forest, self._page_of = Forest(), dict[Node, int]()
        self._roles, self._classes = (dict(entries(at(self._root, key))) for key in ("/RoleMap", "/ClassMap"))
        if self._root is None:
            return
        page_of = {item.objgen: index for index, page in enumerate(pages) for item in (page, *annotations[index])}
        pending: list[tuple[Object, Node | None, int]] = [(kid, None, DROPPED) for kid in each(self._root.get("/K"))]
        pending.reverse()
        seen, placed = set[Identity](), list[tuple[Node, int]]()
        while pending:
            item, parent, page = pending.pop()
            if not isinstance(item, Integer | Dictionary) or not first_visit(item, seen):
                continue
            node = self._forest.add(item, parent)
            if (stated := item.get("/Pg")) is not None:
                page = page_of.get(stated.objgen, DROPPED)
            if item.get("/S") is not None:
                pending += [(kid, node, page) for kid in reversed(each(item.get("/K")))]
                placed += [] if stated is None else [(node, page)]
            elif parent is not None:
                self._page_of[node] = page = page_of.get(item.get("/Obj", item).objgen, page)
                self._forest.claim(node, owners[page] if page >= 0 else DROPPED)
        for node, page in reversed(placed):
            if node.owner is None:
                self._forest.claim(node, owners[page] if page >= 0 else DROPPED)
        self._forest.settle()

    def write(self, part: Part) -> Value:
        """The part's `/StructTreeRoot`. Its pages and annotations must have been copied."""
        tree = branches(self._forest.claimed.get(part.number, ()))
        if not tree[None]:
            return None
        follow_pages(tree, self._page_of, list(part.pages))
        elements = [node for node in tree if node is not None and node.value.get("/S") is not None]
        references: dict[Node | None, bytes] = {None: part.writer.reserve()}
        references |= {node: part.adopt(node.value) for node in elements}
        parents, identifiers = _ParentTree(), dict[bytes, Value]()
        for node in elements:
            copied = (_SHARED_ELEMENT if node.owner == SHARED else _ELEMENT).pick(part, node.value)
            if "/ID" in copied:
                identifiers[node.value.get_bytes("/ID", b"")] = references[node]
            copied |= self._kids(part, node, tree, references, parents)
            part.writer.write(references[node], copied | {"/P": references[node.parent]})
        root: Entries = {
            "/Type": b"/StructTreeRoot",
            "/K": [references[node] for node in tree[None] if node in references],
            "/IDTree": name_tree(identifiers),
            "/RoleMap": self._role_map(elements),
            "/ClassMap": self._class_map(part, elements),
            "/Namespaces": [*dict.fromkeys(filter(None, (_namespace_of(part, node) for node in elements)))] or None,
        }
        return part.writer.write(references[None], root | parents.entries(part))

    def _kids(
        self, part: Part, node: Node, tree: Branches, references: Mapping[Node | None, bytes], parents: "_ParentTree"
    ) -> Entries:
        first = next((self._page_of[kid] for kid in tree[node] if kid in self._page_of), None)
        kids: list[Value] = []
        for kid in tree[node]:
            if kid in references:
                kids.append(references[kid])
                continue
            item, page = kid.value, self._page_of[kid]
            mark = int(item) if isinstance(item, Integer) else item.get_int("/MCID")
            holder = item.get("/Obj" if mark is None else "/Stm")
            held = holder is not None and (
                part.own.get(holder.objgen) or part.copy_of(holder, graphic) or part.copy_of(holder, drawing)
            )
            if holder is not None and not held:
                continue
            if mark is not None:
                parents.add_mark((self._pages[page] if holder is None else holder), mark, references[node])
                reference: Entries = {"/Type": b"/MCR", "/Pg": part.pages[page], "/MCID": mark, "/Stm": held or None}
                kids.append(mark if page == first and not held else reference)
            elif holder is not None:
                parents.add_object(holder, references[node])
                kids.append({"/Type": b"/OBJR", "/Pg": part.pages[page], "/Obj": held})
        return {"/K": kids or None, "/Pg": None if first is None else part.pages[first]}

    def _role_map(self, elements: Sequence[Node]) -> Value:
        roles: Entries = {}
        for role in dict.fromkeys(name_at(node.value, "/S") for node in elements):
            while (key := key_of(role)) not in roles and isinstance(standard := self._roles.get(key), Name):
                roles[key] = role = standard.unparse(True)
        return roles or None

    def _class_map(self, part: Part, elements: Sequence[Node]) -> Value:
        names = (name for node in elements if node.owner != SHARED for name in each(node.value.get("/C")))
        keys = dict.fromkeys(key_of(name.unparse(True)) for name in names if isinstance(name, Name))
        return {key: part.copy(self._classes.get(key), _attributes) for key in keys} or None


class _ParentTree:
    """The way back from content to its element, under the keys that pages and annotations have already."""

    def __init__(self) -> None:
        self._marks: dict[int, dict[int, bytes]] = defaultdict(dict)
        self._objects: dict[int, Value] = {}

    def add_mark(self, holder: Object, mark: int, element: bytes) -> None:
        if (key := holder.get_int("/StructParents")) is not None and 0 <= mark <= _HIGHEST_MARK:
            self._marks[key][mark] = element

    def add_object(self, holder: Object, element: bytes) -> None:
        if (key := holder.get_int("/StructParent")) is not None:
            self._objects[key] = element

    def entries(self, part: Part) -> Entries:
        parents = self._objects | {
            key: part.writer.add([marks.get(mark) for mark in range(max(marks) + 1)])
            for key, marks in self._marks.items()
        }
        return {
            "/ParentTree": part.writer.add(number_tree(parents)),
            "/ParentTreeNextKey": max(parents, default=-1) + 1,
        }


def _attributes(part: Part, value: Object) -> Value:
    if isinstance(value, Array):
        return part.copy_each(value, _attributes)
    if not isinstance(value, Dictionary):
        return plain(part, value)
    return {key: part.copy(item, _USER_PROPERTY if key == "/P" else plain) for key, item in entries(value)}


def _wordless_attributes(part: Part, value: Object) -> Value:
    return [
        {
            key: part.copy(item, plain)
            for key, item in entries(group)
            if not any(isinstance(x, String) for x in each(item))
        }
        for group in each(value)
        if isinstance(group, Dictionary)
    ]


def _namespace(part: Part, value: Object) -> Value:
    return _NAMESPACE(part, value)


def _namespace_of(part: Part, node: Node) -> bytes | None:
    namespace = node.value.get("/NS")
    return None if namespace is None else part.copy_of(namespace, _namespace)


_USER_PROPERTY = Schema("N V F H")
_NAMESPACE = Schema("Type NS", rules={"/RoleMapNS": every_key(_namespace)})
_SHARED_ELEMENT = Schema("Type S Lang", rules={"/NS": _namespace, "/A": _wordless_attributes, "/AF": unowned_files})
_ELEMENT = Schema(
    "Type S Lang ID C R T Alt E ActualText Phoneme PhoneticAlphabet",
    rules={"/NS": _namespace, "/A": _attributes, "/AF": file, "/Ref": own},
)
