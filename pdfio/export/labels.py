"""The page labels of each part."""

from bisect import bisect_right

from pikepdf import Dictionary, Integer, Object

from pdfio.backends.qpdf import tree_items
from pdfio.backends.writer import Value, number_tree
from pdfio.export.part import Part, Schema

_LABEL = Schema("S P")


class Labels:
    def __init__(self, catalog: Object) -> None:
        items = tree_items(catalog.get("/PageLabels"), "/Nums")
        self._runs = {int(key): run for key, run in items if isinstance(key, Integer) and isinstance(run, Dictionary)}
        self._starts = sorted(self._runs)

    def write(self, part: Part) -> Value:
        if not self._runs:
            return None
        runs: dict[int, Value] = {}
        order = list(part.pages)
        for position, index in enumerate(order):
            if position and order[position - 1] == index - 1 and index not in self._runs:
                continue
            if following := bisect_right(self._starts, index):
                start = self._starts[following - 1]
                first = self._runs[start].get_int("/St", 1) + index - start
                runs[position] = _LABEL.pick(part, self._runs[start]) | {"/St": first}
            else:
                runs[position] = {"/S": b"/D", "/St": index + 1}
        return number_tree(runs)
