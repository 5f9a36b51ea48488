"""Print runs for measuring. They share no code, layout or wording with the generator that training uses."""

import io
import random
from dataclasses import dataclass
from itertools import accumulate, pairwise

from faker import Faker
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.pdfgen.canvas import Canvas

# A locale, a title, the title of a sheet of details, the word for page, labels for the key, and words for rows.
TOPICS = (
    (
        "en_GB",
        "Wage Slip",
        "Shift details",
        "Page",
        "Works number|Clock No|Badge|Payee code|Operative ref",
        "Day rate|Night rate|Bonus|Travel|Union dues|Pension|Sick pay",
    ),
    (
        "en_US",
        "Premium Notice",
        "Coverage details",
        "Page",
        "Subscriber ID|Certificate #|Enrollee No|Household ID|Contract No",
        "Medical|Dental|Vision|Rider|Adjustment|Late fee",
    ),
    (
        "en_US",
        "Utility Bill",
        "Meter history",
        "Page",
        "Service point|Premise No|Billing unit|Acct|Bill ID",
        "Water|Sewer|Refuse|Stormwater|Connection|Surcharge",
    ),
    (
        "en_AU",
        "Fee Schedule",
        "Activities",
        "Sheet",
        "Pupil code|Family ID|Enrolment No|Roll No",
        "Tuition|Library|Excursion|Uniform|Music|Camp",
    ),
    (
        "de_DE",
        "Verdienstnachweis",
        "Zeitkonto",
        "Seite",
        "Pers.-Nr.|Kennnummer|Ordnungsbegriff|Abnehmer|Vertragskonto",
        "Grundlohn|Zulage|Urlaubsgeld|Fahrgeld|Prämie|Abzug",
    ),
    (
        "fr_FR",
        "Appel de charges",
        "Détail des postes",
        "Page",
        "Lot principal|Réf. locataire|N° allocataire|Dossier|N° de quittance",
        "Chauffage|Eau froide|Ascenseur|Entretien|Assurance|Honoraires",
    ),
    (
        "es_ES",
        "Liquidación",
        "Desglose",
        "Hoja",
        "Legajo|Afiliado n.º|Expediente|Clave|Folio",
        "Sueldo|Antigüedad|Dietas|Transporte|Retención|Cuota",
    ),
    (
        "sv_SE",
        "Lönebesked",
        "Tidrapport",
        "Sida",
        "Anställningsnr|Löntagare|Objektsnummer|Avinummer",
        "Månadslön|Övertid|Semester|Traktamente|Skatt|Förmån",
    ),
    (
        "fi_FI",
        "Palkkalaskelma",
        "Tuntierittely",
        "Sivu",
        "Henkilönumero|Työsuhde|Tunnus|Laskun numero",
        "Peruspalkka|Ylityö|Lomaraha|Ateriaetu|Vero|Maksu",
    ),
    (
        "id_ID",
        "Slip Gaji",
        "Rincian lembur",
        "Halaman",
        "NIK|No. Pegawai|Nomor induk|Kode anggota",
        "Gaji pokok|Tunjangan|Lembur|Transport|Potongan|Iuran",
    ),
)
FONTS = (("Helvetica", "Helvetica-Bold"), ("Times-Roman", "Times-Bold"), ("Courier", "Courier-Bold"))
SMALL_PRINT = (
    "Charges fall due on the day shown and bear interest after it at the statutory rate.",
    "Objections must reach the office in writing within six weeks of the date of issue.",
    "We keep your details only for as long as the law requires and share them with nobody.",
    "A payment counts as made on the day that it is credited to the account named overleaf.",
    "No change to these conditions binds us unless an officer has confirmed it in writing.",
)


@dataclass(frozen=True)
class PrintRun:
    """`owners` has the key of the recipient of each page."""

    pdf: bytes
    ranges: list
    label: str
    owners: list
    traits: dict


def print_run(seed, count=None, **fixed):
    """`fixed` overrides any of the traits that are otherwise drawn."""
    rng = random.Random(f"print run {seed}")
    traits = {
        "topic": rng.randrange(len(TOPICS)),
        "placement": rng.choice(("inline", "inline", "beside", "under", "boxed")),
        "place": rng.choice(("left", "right", "top", "middle", "foot")),
        "numbering": rng.choice(("none", "none", "own", "through", "always one")),
        "second": rng.choice(("whole", "whole", "details", "brief")),
        "backs": rng.random() < 0.15,
        "equal": rng.random() < 0.3,
        "named": rng.random() < 0.6,
        "stamp": rng.random() < 0.2,
        "longer": rng.choice((0, 0.2, 0.3, 0.6, 1)),
    } | fixed
    locale, title, details, page_word, labels, items = TOPICS[traits["topic"]]
    fake = Faker(locale)
    fake.seed_instance(seed)
    form = _Form(rng, traits, fake, rng.choice(labels.split("|")), items.split("|"))
    lengths = [
        1 + (rng.random() < traits["longer"]) * rng.choice((1, 1, 2)) for _ in range(count or rng.randint(3, 14))
    ]
    pattern = rng.choice(("{}", "{:07}", "K-{}", "{}/B", "77-{:05}", "WX{:06}"))
    number, step, owners, printed = rng.randrange(100, 90000), rng.choice((1, 7, 900)), [], 0
    for length in lengths:
        number += rng.randint(1, step)
        key, name = pattern.format(number), fake.name()
        for page in range(length):
            printed += 1
            form.front(key, name, page, details if page and traits["second"] == "details" else title)
            numbers = {"own": (page + 1, length), "through": (printed, sum(lengths)), "always one": (1, 1)}
            if traits["numbering"] in numbers:
                form.say(form.width - 130, 28, "{} {} / {}".format(page_word, *numbers[traits["numbering"]]), 8)
            form.end_page()
            if traits["backs"]:
                form.back()
            owners += [key] * (1 + traits["backs"])
    form.canvas.save()
    ranges = list(pairwise(accumulate((length * (1 + traits["backs"]) for length in lengths), initial=0)))
    return PrintRun(form.output.getvalue(), ranges, form.label, owners, traits)


class _Form:
    def __init__(self, rng, traits, fake, label, items):
        self.rng, self.traits, self.label, self.items = rng, traits, label, items
        self.output, (self.width, self.height) = io.BytesIO(), rng.choice((A4, LETTER))
        self.canvas = Canvas(self.output, (self.width, self.height), invariant=True)
        self.fonts, self.size, self.margin = rng.choice(FONTS), rng.choice((9, 10, 11)), rng.randint(36, 70)
        self.firm, self.street, self.town = fake.company(), fake.street_address().replace("\n", " "), fake.city()
        self.licence, self.stamp = rng.randrange(10**6, 10**8), rng.randrange(10**5)
        self.date = f"{rng.randint(13, 28)}.{rng.randint(1, 12):02}.2025"
        self.head_size, self.table_top = rng.choice((12, 15, 19)), rng.randint(250, 320)

    def say(self, x, y, words, size=None, bold=False):
        self.canvas.setFont(self.fonts[bold], size or self.size)
        self.canvas.drawString(x, y, words)

    def front(self, key, name, page, title):
        top, left = self.height, self.margin
        if page and self.traits["second"] == "brief":
            self.say(left, top - 45, f"{title} / {self.label} {key}", 8)
            self.rows(top - 90, page)
            return
        self.say(left, top - 75, self.firm, self.head_size, bold=True)
        self.say(left, top - 90, f"{self.street}, {self.town}   Lic. {self.licence}", 8)
        self.say(left, top - 125, title, 13, bold=True)
        self.say(self.width - 150, top - 125, self.date)
        if self.traits["named"]:
            self.say(left, top - 205, name)
        places = {
            "left": (left, top - 160),
            "right": (self.width - 250, top - 175),
            "top": (self.width - 250, top - 32),
            "middle": (left + 120, top - self.table_top - 250),
            "foot": (left, 75),
        }
        self.key(*places[self.traits["place"]], key)
        self.rows(top - self.table_top, page)

    def key(self, x, y, key):
        placement = self.traits["placement"]
        if placement == "inline":
            self.say(x, y, f"{self.label}: {key}")
        elif placement == "beside":
            self.say(x, y, self.label, bold=True)
            self.say(x + 135, y, key)
        else:
            self.say(x, y, self.label, 7 if placement == "boxed" else None)
            self.say(x, y - 14, key)
            self.say(x + 125, y, "Period", 7 if placement == "boxed" else None)
            self.say(x + 125, y - 14, self.date[3:])
            if placement == "boxed":
                self.canvas.rect(x - 5, y - 20, 200, 32)

    def rows(self, y, page):
        rng, total = random.Random(page) if self.traits["equal"] else self.rng, 0
        for row in range(rng.randint(3, 11) if page else len(self.items)):
            total += (cents := rng.randrange(500, 300_000))
            self.say(self.margin, y, f"{row + 1 + 10 * page:03}  {rng.choice(self.items) if page else self.items[row]}")
            self.canvas.drawRightString(self.width - self.margin, y, f"{cents / 100:.2f}")
            y -= 17
        self.canvas.line(self.margin, y + 8, self.width - self.margin, y + 8)
        self.say(self.width - self.margin - 130, y - 8, f"Total {total / 100:.2f}", bold=True)

    def back(self):
        self.say(self.margin, self.height - 70, "Conditions", 12, bold=True)
        for row in range(30):
            self.say(self.margin, self.height - 95 - 13 * row, SMALL_PRINT[row * 3 % 5], 8)
        self.end_page()

    def end_page(self):
        if self.traits["stamp"]:
            self.stamp += 1
            self.say(self.margin, 20, f"ARC{self.stamp:07}", 8)
        self.canvas.showPage()
