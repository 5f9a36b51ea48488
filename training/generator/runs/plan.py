"""What a run is about: its form's fields, and their values in each document."""

import tomllib
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from importlib.resources import files
from random import Random

from training.generator.issuer import Issuer
from training.generator.language import choose_wording
from training.generator.parties import Party, draw_party

Pair = tuple[str, str]


@dataclass(frozen=True)
class Filled:
    """One document of a run. `keys` tell it from its neighbours; `details` are its other fields."""

    recipient: Party
    keys: tuple[Pair, ...]
    details: tuple[Pair, ...]
    pages: int
    seed: int


@cache
def _labels() -> dict[str, dict[str, str]]:
    return tomllib.loads(files("training.generator.runs").joinpath("labels.toml").read_text("utf-8"))


def run_label(issuer: Issuer, role: str, salt: str = "") -> str:
    """One in five is a made-up word, which stands for the languages that no word list has."""
    rng = issuer.habits.stream(f"{role} label{salt}")
    if issuer.habits.chance("foreign labels", 0.2) and role != "record":
        words = (
            "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiouy") for _ in range(rng.randint(2, 4))) for _ in "ab"
        )
        return " ".join(list(words)[: rng.randint(1, 2)]).capitalize()
    return choose_wording(_labels()[issuer.language.code][role], rng)


def fill_run(issuer: Issuer, kind: str, count: int, rng: Random) -> list[Filled]:
    """Bills have a number of their own, and one customer may get several. Other paper is known by its recipient."""
    habits = issuer.habits
    is_bill = kind in ("invoice", "credit_note", "reminder")
    shown = habits.weighted(
        "keys",
        {"document": 3, "document recipient": 6, "document name": 1}
        if is_bill
        else {
            "recipient": 5,
            "recipient name": 5,
            "name": 2,
            "recipient other name": 2,
            "document recipient": 1,
            "": 1,
        },
    ).split()
    repeats = habits.pick("same customer", (0, 0, 0.4, 0.9)) if "document" in shown else 0
    # Statements and payslips may also be one person's, month after month.
    monthly = not is_bill and "document" not in shown and habits.chance("monthly", 0.1)
    longer = habits.pick("longer share", (0, 0.15, 0.15, 0.35, 0.6, 1))
    fixed_length = habits.pick("fixed length", (0, 0, 0, 0, 0, 0, 2, 2, 3))
    step, in_order = habits.pick("serial step", (1, 1, 9, 300)), habits.chance("in order", 0.7)
    day, days_apart = (
        date(2008, 1, 1) + timedelta(rng.randrange(6500)),
        30 if monthly else habits.pick("days", (0, 0, 0, 2)),
    )
    serial, person = (int(10 ** rng.uniform(1.2, 6.5)) for _ in "ab")
    documents: list[Filled] = []
    for index in range(count):
        serial += rng.randint(1, step)
        if not index or not (monthly or rng.random() < repeats):
            recipient = draw_party(issuer.locale, rng, company=is_bill and rng.random() < 0.6)
            person += rng.randint(1, step) if in_order else rng.choice((-1, 1)) * rng.randint(1, person // 8 + 1)
            other = rng.randrange(10**6, 10**8)
        day += timedelta(days_apart)
        values = {
            "document": (run_label(issuer, "document"), issuer.identifier("run", serial, day.year)),
            "recipient": (
                run_label(issuer, "recipient"),
                issuer.identifier("person", person, 2000 + len(issuer.party.name)),
            ),
            "other": (run_label(issuer, "recipient", "other"), issuer.identifier("other", other, 2010)),
            "name": (run_label(issuer, "name"), recipient.name),
        }
        details = [(issuer.label("date"), issuer.date(day))]
        details += [
            (run_label(issuer, "issuer", salt), str(habits.stream(salt).randrange(10**4, 10**9)))
            for salt in "ab"[: habits.pick("own numbers", (0, 1, 1, 2))]
        ]
        if habits.chance("handled by", 0.2):
            details.append((issuer.label("handled_by"), issuer.party.contact))
        pages = fixed_length or 1 + (rng.random() < longer) * rng.choice((1, 1, 1, 2, 3))
        keys = tuple(values[role] for role in shown) + (tuple(details[:1]) if monthly else ())
        seed = 0 if habits.chance("equal amounts", 0.25) else rng.getrandbits(32)
        documents.append(Filled(recipient, keys, tuple(details[monthly:]), pages, seed))
    return documents
