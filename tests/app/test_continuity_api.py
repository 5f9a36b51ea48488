import io
import json

import pypdfium2 as pdfium
import pytest

from tests.support.run_on_pages import GOES_ON, ITEMS, NEW_SECTION, PROSE, agreement, items, table
from tests.support.servers import run

PAIRS = [
    {"previous": " ".join(PROSE), "following": " ".join(GOES_ON)},
    {"previous": " ".join(GOES_ON), "following": " ".join(NEW_SECTION)},
    {"previous": table(items(1, 6), ITEMS), "following": table(items(7, 12))},
    {"previous": "", "following": "anything"},
]


def judged(server, **body):
    return server.client.post("/continuity", content=json.dumps(body), headers={"Content-Type": "application/json"})


def merges(result):
    return [(gap["after"], gap["before"], gap["merge"]) for gap in result["continuity"]]


def test_each_pair_gets_a_probability_a_score_and_a_verdict_in_order(server):
    results = judged(server, pairs=PAIRS * 30).json()["results"]
    assert [result["merge"] for result in results] == [True, False, True, False] * 30
    assert all(result["score"] == pytest.approx(2 * result["probability"] - 1) for result in results)
    assert judged(server, pairs=[]).json() == {"results": []}


def test_merge_needs_more_than_the_threshold(server):
    (result,) = judged(server, pairs=PAIRS[1:2], threshold=0).json()["results"]
    assert result["merge"]
    assert not judged(server, pairs=PAIRS[1:2], threshold=result["probability"]).json()["results"][0]["merge"]


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"pairs": PAIRS[3:] * 1001}, "pairs"),
        ({"pairs": [{"previous": "x" * 1_000_001, "following": "y"}]}, "pairs.0.previous"),
        ({"pairs": [{"previous": "half a pair \ud83d", "following": "y"}]}, "pairs.0.previous"),
        ({"pairs": [{"previous": "x"}]}, "pairs.0.following"),
        ({"pairs": PAIRS, "threshold": 1.5}, "threshold"),
        ({"pairs": PAIRS, "treshold": 0.5}, "treshold"),
    ],
)
def test_request_past_a_limit_is_refused_by_name(server, body, field):
    response = judged(server, **body)
    assert response.status_code == 422
    assert f"`{field}`" in response.json()["detail"]


def test_split_reports_gaps_only_on_request_and_splits_alike(server):
    plain, asked = (server.split(agreement(), document_count=1, continuity=flag).json() for flag in (False, True))
    assert plain["continuity"] == []
    assert merges(asked) == [(0, 1, True), (1, 2, False)]
    assert asked["boundaries"] == plain["boundaries"]


def test_gaps_follow_a_job_s_ranges_through_corrections(server):
    job = server.ended(server.submit(agreement(), ranges="[[0,1],[1,3]]", continuity=True).json()["id"])
    assert merges(job) == [(1, 2, False)]
    corrected = server.client.put(f"/bundles/{job['id']}/ranges", json={"ranges": [[0, 2], [2, 3]]}).json()
    assert merges(corrected) == [(0, 1, True)]


def test_scanned_pages_run_on_as_printed_ones_do(server):
    with pdfium.PdfDocument(agreement()) as pdf:
        first, *rest = (page.render(scale=200 / 72, grayscale=True).to_pil().convert("L") for page in pdf)
    first.save(scan := io.BytesIO(), "PDF", resolution=200, save_all=True, append_images=rest)
    result = server.split(scan.getvalue(), ranges="[[0,3]]", continuity=True).json()
    assert merges(result) == [(0, 1, True), (1, 2, False)]


def test_service_does_not_start_with_a_model_that_it_cannot_load(tmp_path):
    ended = run("serve", "--port", 0, data_dir=tmp_path, workers=1, continuity_model=tmp_path / "absent.safetensors")
    assert ended.returncode == 1
    assert "absent.safetensors cannot be read as a continuity head" in ended.stderr
