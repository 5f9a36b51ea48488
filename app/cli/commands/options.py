"""The options that `split` and `watch` share."""

from typing import Annotated

from typer import Option

from app.options import Keeping
from model.values import Method

MethodOption = Annotated[Method, Option(help="How cuts are chosen.")]
MaxPages = Annotated[int | None, Option(help="No document is longer.")]
Threshold = Annotated[float | None, Option(help="With --method threshold: cut above this probability.")]
Every = Annotated[int | None, Option(help="With --method every: the pages in each document.")]
BlankPages = Annotated[Keeping, Option(help="Keep blank pages in the parts, or leave them out.")]
Separators = Annotated[Keeping, Option(help="Keep separator sheets in the parts, or leave them out.")]
Name = Annotated[
    str, Option(help="Also: {pages}, {first_page}, {last_page}, {title}, {date}, {reference}.", metavar="TEMPLATE")
]
