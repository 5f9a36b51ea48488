import pytest

from app.pipeline.naming import part_names
from app.pipeline.upload_names import upload_name
from model.values import Document


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("=?utf-8?B?TcOkcnogMjAyNi5wZGY=?=", "März 2026.pdf"),
        ("=?utf-8?B?TcOkcno=?=\r\n =?utf-8?B?LnBkZg==?=", "März.pdf"),
        ("=?iso-8859-1?Q?M=E4rz.pdf?=", "März.pdf"),
        ("=?utf-8?B?Li4vLi4veC5wZGY=?=", "x.pdf"),
        ("=?unknown?B?eA==?=", "=_unknown_B_eA==_="),
        ("The %22May%22 post.pdf", "The 'May' post.pdf"),
        ("100%20 sure.pdf", "100%20 sure.pdf"),
        ("M\udce4rz.pdf", "März.pdf"),
    ],
)
def test_name_is_read_as_its_sender_meant_it(given, meant):
    assert upload_name(given) == meant


def test_long_names_stay_apart_wherever_they_differ():
    given = [f"{'ü' * before}{letter}{'x' * (300 - before)}.pdf" for before in (0, 60, 200, 300) for letter in "ab"]
    names = [upload_name(name) for name in given]
    assert [upload_name(name) for name in names] == names
    assert len({part_names("{source}-{index}", name, [Document(0, 1, 1)])[0] for name in names}) == len(given)
