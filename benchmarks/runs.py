"""Print runs in layouts and with labels that training never saw.

python -m benchmarks.runs [--count 200] [--scans 60] [--checkpoint FILE] [--cache FOLDER] [--errors]
"""

import argparse
import random
import tempfile
from collections import Counter
from pathlib import Path

from model.encoder.loading import load_encoder
from model.head.checkpoint import SHIPPED, load_checkpoint
from model.splitting import split_pages
from model.values import SplitOptions
from tests.support.print_runs import print_run
from training.data.extraction import FileVariant, extract
from training.evaluation.second_look import looked_at_again


def damaged(run, rng):
    """The order of the pages after two recipients' pages are swapped, or a sheet is lost."""
    order = list(range(len(run.owners)))
    (a_start, a_end), (b_start, b_end) = rng.sample(run.ranges, 2)
    a, b, sheet = rng.randrange(a_start, a_end), rng.randrange(b_start, b_end), 1 + run.traits["backs"]
    a, b = a - a % sheet, b - b % sheet
    if rng.random() < 0.5:
        return order[:a] + order[a + sheet :]
    order[a : a + sheet], order[b : b + sheet] = order[b : b + sheet], order[a : a + sheet]
    return order


def tally(split, ranges, owners):
    exact, passed = split.ranges == ranges, not split.needs_review
    mixed = [document for document in split.documents if len(set(owners[document.start : document.end])) > 1]
    return Counter(
        {
            "runs": 1,
            "exact": int(exact),
            "without review": int(passed),
            "wrong without review": int(passed and not exact and ranges is not None),
            "parts with two recipients": len(mixed),
            "of those, passed": sum(not document.needs_review for document in mixed),
        }
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--scans", type=int, default=60)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--checkpoint", type=Path, default=SHIPPED)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--errors", action="store_true")
    given = parser.parse_args()
    model, encoder, totals = load_checkpoint(given.checkpoint), load_encoder("cpu"), {}

    def note(name, seed, split, ranges, owners):
        totals.setdefault(name, Counter()).update(own := tally(split, ranges, owners))
        if given.errors and (own["of those, passed"] or (ranges and not (own["exact"] and own["without review"]))):
            doubts = [doubt.message for document in split.documents for doubt in document.doubts][:1]
            print(name, seed, "exact" * own["exact"], runs[seed].label, *runs[seed].traits.values(), *doubts)

    runs = {seed: print_run(seed) for seed in range(given.first, given.first + given.count)}
    with tempfile.TemporaryDirectory() as folder:
        paths = {seed: Path(folder, f"{seed}.pdf") for seed in runs}
        for seed, run in runs.items():
            paths[seed].write_bytes(run.pdf)
        texts = extract([FileVariant(path) for path in paths.values()], encoder, given.cache)
        for (seed, run), pages in zip(runs.items(), texts, strict=True):
            for name, options in (("text", SplitOptions()), ("with key", SplitOptions(key=run.label))):
                note(name, seed, split_pages(pages.profiles, pages.vectors, model, options), run.ranges, run.owners)
            order = damaged(run, random.Random(seed))
            split = split_pages([pages.profiles[page] for page in order], pages.vectors[order], model, SplitOptions())
            note("swapped or lost", seed, split, None, [run.owners[page] for page in order])
        scans = {seed: FileVariant(paths[seed], seed) for seed in list(runs)[: given.scans]}
        for (seed, scan), first in zip(scans.items(), extract(list(scans.values()), encoder, given.cache), strict=True):
            pages = looked_at_again(scan, first, model, encoder, given.cache)
            split = split_pages(pages.profiles, pages.vectors, model, SplitOptions())
            note("scanned", seed, split, runs[seed].ranges, runs[seed].owners)
    for name, counts in totals.items():
        print(f"{name}: {', '.join(f'{what} {count}' for what, count in counts.items())}")


if __name__ == "__main__":
    main()
