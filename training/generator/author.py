"""One document's author: it keeps the parties, topic and cast the same from first page to last."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from training.generator.blocks import Block, Draft, Opening, Pair, Paragraph, Section
from training.generator.issuer import Issuer
from training.generator.language import choose_wording
from training.generator.parties import Party, draw_cities, draw_party, draw_people

_SLOT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Job:
    """One document to write. Jobs with the same `seed` say the same; `pages` is a rough length."""

    issuer: Issuer
    kind: str
    recipient: Party
    serial: int
    day: date
    pages: float
    seed: int


class Author:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.issuer = issuer = job.issuer
        self.habits = issuer.habits
        self.label = issuer.label
        self.rng = rng = Random(job.seed)
        self.reference = issuer.identifier(job.kind, job.serial, job.day.year)
        self.topic = issuer.topic if self.habits.chance("one topic", 0.6) else rng.choice(issuer.language.topics)
        self.people = draw_people(issuer.locale, rng, 6)
        self._decks: dict[str, list[str]] = {}
        things = rng.sample(self.topic.things.split("|"), 5)
        cities = draw_cities(issuer.locale, rng, 3)
        third_party = draw_party(issuer.locale, rng).name
        self._slots: dict[str, Callable[[], str]] = {
            "issuer": lambda: issuer.party.name,
            "recipient": lambda: job.recipient.name,
            "contact": lambda: job.recipient.contact,
            "phone": lambda: issuer.party.phone,
            "account": lambda: issuer.party.account,
            "website": lambda: issuer.party.website,
            "reference": lambda: self.reference,
            "topic": lambda: self.topic.name,
            "firm": lambda: third_party,
            "thing": lambda: rng.choice(things),
            "good": lambda: choose_wording(self.topic.goods, rng),
            "person": lambda: rng.choice(self.people),
            "city": lambda: rng.choice(cities),
            "date": lambda: self.date(-rng.randint(3, 200)),
            "due": lambda: self.date(rng.randint(7, 90)),
            "year": lambda: str(job.day.year - rng.randint(1, 4)),
            "amount": lambda: issuer.money(self.cents(4, 7)),
            "n": lambda: str(rng.randint(2, 60)),
            "code": lambda: str(rng.randint(1000, 999999)),
        }

    def date(self, days_later: int = 0) -> str:
        return self.issuer.date(self.job.day + timedelta(days_later))

    def cents(self, fewest_digits: float, most_digits: float) -> int:
        return int(10 ** self.rng.uniform(fewest_digits, most_digits))

    def fill(self, phrase: str, wording: Random | None = None) -> str:
        text = _SLOT.sub(lambda slot: self._slots[slot[1]](), choose_wording(phrase, wording or self.rng))
        return text[:1].upper() + text[1:]

    def entry(self, name: str) -> str:
        """The next entry of a word list; none comes twice before all have come once."""
        return self.fill(self._deal(name, self.issuer.language.lists[name].split("|")))

    def fixed_entries(self, name: str, count: int) -> list[str]:
        """Entries of a word list that belong to the template."""
        entries = self.issuer.language.lists[name].split("|")
        return [self.fill(entry) for entry in self.habits.stream(name).sample(entries, min(count, len(entries)))]

    def sentence(self, genre: str) -> str:
        sentences = self.issuer.language.sentences
        phrase = self._deal(genre, sentences[genre])
        tails = f"{genre}_tails"
        if tails in sentences and self.rng.random() < 0.4:
            phrase += self._deal(tails, sentences[tails])
        return self.fill(phrase).rstrip(".") + "."

    def text(self, genre: str, most_sentences: int = 6) -> str:
        return " ".join(self.sentence(genre) for _ in range(self.rng.randint(1, most_sentences)))

    def boilerplate(self, genre: str, count: int) -> str:
        """Sentences whose wording belongs to the template."""
        wording = self.habits.stream(genre)
        sentences = self.issuer.language.sentences[genre]
        phrases = wording.sample(sentences, min(count, len(sentences)))
        return " ".join(self.fill(phrase, wording).rstrip(".") + "." for phrase in phrases)

    def prose(self, genre: str, pages: float) -> list[Block]:
        """Paragraphs, with now and then a list, that fill about that many pages."""
        blocks: list[Block] = []
        longest = self.habits.pick("paragraph length", (3, 5, 7, 11))
        bullet = self.habits.pick("bullet", ("•", "-", "–", "({})", "{})"))
        characters = pages * 3200
        while characters > 0:
            if blocks and self.rng.random() < 0.13:
                added = [Paragraph(self.sentence(genre), bullet.format(x)) for x in "abcde"[: self.rng.randint(2, 5)]]
            else:
                cites = genre == "report" and self.habits.chance("footnotes", 0.3) and self.rng.random() < 0.25
                added = [Paragraph(self.text(genre, longest), footnote=self.entry("sources") if cites else "")]
            blocks += added
            characters -= sum(len(paragraph.text) + 110 for paragraph in added)
        return blocks

    def draft(self, opening: Opening, sections: list[Section], *details: Pair, subject: str = "") -> Draft:
        recipient = self.job.recipient
        named = recipient.contact != recipient.name and self.habits.chance("contact line", 0.5)
        number = "number" if opening == "business" else "reference"
        return Draft(
            opening=opening,
            title=self.label(self.job.kind),
            subject=subject,
            details=((self.label(number), self.reference), (self.label("date"), self.date()), *details),
            recipient=(recipient.name, *([recipient.contact] if named else []), *recipient.address),
            sections=tuple(sections),
        )

    def _deal(self, name: str, cards: list[str]) -> str:
        if not self._decks.get(name):
            self._decks[name] = self.rng.sample(cards, len(cards))
        return self._decks[name].pop()
