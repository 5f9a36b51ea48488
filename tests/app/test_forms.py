import json

import pytest

from app.cli.commands.options import SharedOptions
from app.errors import ServiceError
from app.pipeline.metadata import parse_metadata
from app.pipeline.request import SplitRequest
from tests.support.small_bundles import invoices, ranges_of

BUNDLE = invoices(4)
FILE = ("file", ("scan.pdf", BUNDLE))
METADATA = {"batch": 7, "clerk": "Zoë\0", "ids": [12345678901234567890123, None, {"a": 0.5}]}


@pytest.mark.parametrize("route", ["/split", "/bundles", "/admin/examples"])
@pytest.mark.parametrize(
    ("request_", "remedy"),
    [
        ({"files": [FILE, FILE]}, "request of its own"),
        ({"files": [FILE, ("ranges", ("ranges.json", "[[0,4]]"))]}, "Send options as text"),
        ({"files": [FILE], "params": {"password": "secret"}}, "`password` is in the address"),
        ({"files": [FILE], "data": {"ranges": ["[[0,4]]", "[[0,1],[1,4]]"]}}, "Give it one"),
        ({"files": {"file": (None, "secret.pdf")}}, "put @ before the path"),
        ({"content": b"%PDF-secret", "headers": {"content-type": "application/pdf"}}, "-F file=@"),
        ({"data": {"%PDF-secret": ""}}, "-F file=@"),
        ({"files": [FILE], "data": {"x" * 500 + "secret": "1"}}, "no such field"),
    ],
)
def test_request_that_would_lose_a_file_or_an_option_is_refused_with_the_remedy(server, route, request_, remedy):
    answer = server.admin.post(route, **request_)
    assert (answer.status_code, remedy in answer.json()["detail"], "secret" in answer.text) == (422, True, False)


def test_file_without_a_name_is_split_whatever_its_size(server):
    padded = b"\r\n".join([BUNDLE, b" " * 1_100_000])
    result = server.client.post("/split", files={"file": (None, padded)}, data={"ranges": "[[0,4]]"}).json()
    assert [entry["filename"] for entry in result["documents"]] == ["bundle-001.pdf"]


@pytest.mark.parametrize("pages", ["1,2", "1, 2", "[1,2]", ["1", "2"]])
def test_pages_may_be_listed_in_one_field(server, pages):
    assert server.split(BUNDLE, cut_before=pages, join_before="3").json()["ranges"] == ranges_of(1, 1, 2)


def test_pages_may_be_listed_in_one_option_and_a_wrong_list_gets_an_example(server):
    assert SharedOptions(cut_before=["1,2", "3"]).order().options.cut_before == (1, 2, 3)
    assert "such as 2,5" in server.split(BUNDLE, cut_before="1-2").json()["detail"]


@pytest.mark.parametrize("nothing", ["None", "null", ""])
def test_value_that_a_client_left_empty_keeps_its_default(server, nothing):
    fields = dict.fromkeys(("max_pages", "threshold", "ranges", "name", "cut_before", "metadata"), nothing)
    result = server.split(BUNDLE, **fields).json()
    assert ([entry["filename"] for entry in result["documents"]], result["metadata"]) == (["scan-001.pdf"], None)


def test_metadata_comes_back_at_every_stage(server):
    assert server.split(BUNDLE, metadata=json.dumps(METADATA)).json()["metadata"] == METADATA
    accepted = server.submit(BUNDLE, metadata=json.dumps(METADATA)).json()
    done = server.ended(accepted["id"])
    corrected = server.client.put(f"/bundles/{done['id']}/ranges", json={"ranges": ranges_of(1, 3)}).json()
    assert [result["metadata"] for result in (accepted, done, corrected)] == [METADATA] * 3


@pytest.mark.parametrize(
    "text",
    ["[1]", "{", '{"a": NaN}', '{"a": 1e999}', '{"a": "\\ud800"}', '{"a": "\udc80"}', f'{{"a": "{"x" * 17000}"}}'],
    ids=range(7),
)
def test_metadata_that_could_not_be_given_back_is_refused(text):
    for wrong in (text, '{"a":' * 40 + "1" + "}" * 40):
        with pytest.raises(ServiceError, match="JSON object"):
            parse_metadata(wrong)


def test_metadata_outlasts_a_change_of_options():
    assert SplitRequest(metadata=METADATA).with_fields({"max_pages": 2}).metadata == METADATA


def test_request_stored_before_there_was_metadata_still_opens():
    assert SplitRequest.from_json('{"format": 1, "options": {}, "name": "{index}"}') == SplitRequest(name="{index}")
