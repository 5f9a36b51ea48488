"""The bookmarks of each part."""

from collections import defaultdict
from collections.abc import Sequence

from pikepdf import Dictionary, Object

from pdfio.backends.qpdf import Identity, at, first_visit
from pdfio.backends.writer import Entries, Value
from pdfio.export.actions import action, destination
from pdfio.export.destinations import Destinations
from pdfio.export.ownership import DROPPED, Branches, Forest, Node, follow_pages
from pdfio.export.part import Part, Schema

_BOOKMARK = Schema("Title C F", rules={"/Dest": destination, "/A": action})


class Bookmarks:
    """A bookmark goes with its page. One without a page goes with its family, if they are all in one part."""

    def __init__(self, catalog: Object, destinations: Destinations, owners: Sequence[int], sole: bool) -> None:
        forest, seen, by_page = Forest(), set[Identity](), dict[Node, int]()
        self._page_of: dict[Node, int] = {}
        pending: list[tuple[Object | None, Node | None]] = [(at(catalog, "/Outlines", "/First"), None)]
        while pending:
            item, parent = pending.pop()
            if isinstance(item, Dictionary) and first_visit(item, seen):
                node = forest.add(item, parent)
                if (page := destinations.page_of(item)) is not None:
                    self._page_of[node] = page
                    by_page[node] = owners[page] if 0 <= page < len(owners) else DROPPED
                    forest.claim(node, by_page[node])
                pending += [(item.get("/Next"), parent), (item.get("/First"), node)]
        forest.settle()
        self._of_part: dict[int | None, list[Node]] = defaultdict(list)
        for node in forest.nodes:
            self._of_part[by_page.get(node, 0 if sole and node.owner != DROPPED else node.owner)].append(node)

    def write(self, part: Part) -> Value:
        nodes = self._of_part.get(part.number)
        if not nodes:
            return None
        tree: Branches = {None: []}
        for node in nodes:
            parent = node.parent
            while parent is not None and parent not in tree:
                parent = parent.parent
            tree[parent].append(node)
            tree[node] = []
        follow_pages(tree, self._page_of, list(part.pages))
        references = {node: part.writer.reserve() for node in tree}
        visible: dict[Node | None, int] = {}
        links: dict[Node | None, Entries] = defaultdict(dict)
        for above, children in reversed(tree.items()):
            count = len(children) + sum(visible[child] for child in children)
            is_open = above is None or above.value.get_int("/Count", 0) > 0
            visible[above] = count if is_open else 0
            chain = [None, *(references[child] for child in children), None]
            if children:
                links[above] |= {"/First": chain[1], "/Last": chain[-2], "/Count": count if is_open else -count}
            for position, child in enumerate(children):
                links[child] |= {"/Parent": references[above], "/Prev": chain[position], "/Next": chain[position + 2]}
        for node in nodes:
            part.writer.write(references[node], _BOOKMARK.pick(part, node.value) | links[node])
        return part.writer.write(references[None], {"/Type": b"/Outlines"} | links[None])
