"""Trees that span a bundle, such as its fields, bookmarks and tags, indexed once and cut for each part."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pikepdf import Object

DROPPED, SHARED = -1, -2
"""Owners besides the parts' numbers: pages that are in no part, and several owners."""


@dataclass(eq=False, slots=True)
class Node:
    value: Object
    parent: "Node | None"
    position: int
    owner: int | None = None


Branches = dict[Node | None, list[Node]]
"""The children of each node, in order. The roots are those of None."""


class Forest:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.claimed: dict[int, list[Node]] = defaultdict(list)

    def add(self, value: Object, parent: Node | None) -> Node:
        self.nodes.append(Node(value, parent, len(self.nodes)))
        return self.nodes[-1]

    def claim(self, leaf: Node, owner: int) -> None:
        """Give a node to a part. Its ancestors are that part's too, until another has a claim below them."""
        self.claimed[owner].append(leaf)
        node: Node | None = leaf
        while node is not None and node.owner not in (owner, SHARED):
            node.owner = owner if node.owner is None else SHARED
            node = node.parent

    def settle(self) -> None:
        """Give each node that is tied to no page to the part that owns all the rest of its parent."""
        for node in self.nodes:
            if node.owner is None and node.parent and node.parent.owner is not None and node.parent.owner >= 0:
                self.claim(node, node.parent.owner)


def branches(leaves: Iterable[Node]) -> Branches:
    """The tree of these nodes and their ancestors."""
    kept = set[Node]()
    for leaf in leaves:
        node: Node | None = leaf
        while node is not None and node not in kept:
            kept.add(node)
            node = node.parent
    children: Branches = {None: []}
    for node in sorted(kept, key=lambda node: node.position):
        children[node] = []
        children[node.parent].append(node)
    return children


def follow_pages(tree: Branches, page_of: Mapping[Node, int], pages: Sequence[int]) -> None:
    """Where a part's pages are not in the bundle's order, sort each node's children by their first page in the part."""
    if list(pages) == sorted(pages):
        return
    position_of, first = {page: position for position, page in enumerate(pages)}, dict[Node | None, int]()
    for node, children in reversed(tree.items()):
        positions = [first[child] for child in children if child in first]
        ranks, rank = {}, -1
        for child in children:
            # A child without a page stays behind the one that it followed.
            ranks[child] = rank = first.get(child, rank)
        children.sort(key=ranks.__getitem__)
        if node is not None and node in page_of and page_of[node] in position_of:
            positions.append(position_of[page_of[node]])
        if positions:
            first[node] = min(positions)
