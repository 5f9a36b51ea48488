"""Where links and bookmarks lead."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pikepdf import Array, Dictionary, Integer, Name, Object, Real, String

from pdfio.backends.qpdf import DIRECT, at, entries, name_at, tree_items
from pdfio.backends.writer import Entries, Value, name_tree

Place = tuple[int, list[bytes]]
"""A page's index, and the view of it."""


class Destinations:
    def __init__(self, catalog: Object, pages: Sequence[Object]) -> None:
        self._page_index = {page.objgen: index for index, page in enumerate(pages) if page.objgen != DIRECT}
        self._by_name: dict[bytes, Place] = {}
        self._names_of_page: dict[int, list[tuple[str | bytes, Place]]] = defaultdict(list)
        tree = tree_items(at(catalog, "/Names", "/Dests"), "/Names")
        named: list[tuple[str | bytes, Object]] = [*entries(catalog.get("/Dests"))]
        named += [(bytes(key), value) for key, value in tree if isinstance(key, String)]
        for name, value in named:
            if place := self._explicit(value.get("/D") if isinstance(value, Dictionary) else value):
                self._by_name[name[1:].encode(errors="surrogateescape") if isinstance(name, str) else name] = place
                self._names_of_page[place[0]].append((name, place))

    def place(self, destination: Object | None) -> Place | None:
        if isinstance(destination, String):
            return self._by_name.get(bytes(destination))
        if isinstance(destination, Name):
            return self._by_name.get(bytes(destination)[1:])
        return self._explicit(destination)

    def page_of(self, item: Object) -> int | None:
        """The page to which a bookmark leads."""
        place = self.place(item.get("/Dest"))
        if place is None and name_at(item.get("/A"), "/S") == b"/GoTo":
            place = self.place(at(item, "/A", "/D"))
        return place[0] if place else None

    def named(self, pages: Mapping[int, bytes]) -> tuple[Value, Value]:
        """The catalog's `/Dests` and the `/Dests` name tree, for the pages with these references."""
        keys, strings = Entries(), dict[bytes, Value]()
        for index, reference in pages.items():
            for name, (_, view) in self._names_of_page.get(index, ()):
                if isinstance(name, str):
                    keys[name] = [reference, *view]
                else:
                    strings[name] = [reference, *view]
        return keys or None, name_tree(strings)

    def _explicit(self, destination: Object | None) -> Place | None:
        if not isinstance(destination, Array) or not len(destination):
            return None
        target, *view = destination.as_list()
        # A page number is meant for other files only, but viewers follow it within one too.
        index = int(target) if isinstance(target, Integer) else None
        if isinstance(target, Dictionary):
            index = self._page_index.get(target.get("/Pg", target).objgen)
        if index is None:
            return None
        return index, [item.unparse(True) if isinstance(item, Name | Integer | Real) else b"null" for item in view[:5]]
