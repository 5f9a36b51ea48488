import json

import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from typer.testing import CliRunner

from app.cli.main import cli
from model.continuity.loading import load_scorer
from model.continuity.pair_model import PairModel
from model.continuity.pairs import Pair
from model.encoder.files import fetch_encoder
from model.encoder.loading import load_encoder
from model.errors import ModelError
from tests.support.continuity_rule import rule_merges
from tests.support.printed_pages import printed
from tests.support.run_on_pages import GOES_ON, ITEMS, NEW_SECTION, PROSE, items, table
from training.continuity.collecting import generated_examples
from training.continuity.examples import Example, read_examples, write_examples
from training.continuity.geometry import read_content
from training.continuity.measures import measures
from training.errors import DataError

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RUNS_ON, ENDS = Pair("the cost of the", "works is high."), Pair("That is all.", "Payment")


@pytest.fixture(scope="module")
def encoder():
    torch.set_num_threads(1)
    return load_encoder("cpu")


def train(*arguments):
    result = CliRunner().invoke(cli, ["train-continuity", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture(scope="module")
def small_base(tmp_path_factory):
    """The published model's tokenizer family, under a network that is small enough to train in a test."""
    folder = tmp_path_factory.mktemp("base")
    torch.manual_seed(0)
    shape = {"hidden_size": 12, "intermediate_size": 12, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = AutoConfig.from_pretrained(MULTILINGUAL, num_labels=3, **shape)
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(MULTILINGUAL).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def fine_tuned(small_base, encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    examples = [Example(pair, pair == RUNS_ON, "text", str(n)) for n in range(25) for pair in (RUNS_ON, ENDS)]
    write_examples(examples, folder / "pairs.jsonl")
    options = ("--fine-tune", small_base, "--learning-rate", 0.02, "--epochs", 8, "--json", folder / "report.json")
    train(folder / "pairs.jsonl", "-o", folder / "model", *options)
    return folder, load_scorer(encoder, str(folder / "model"))


def test_fine_tuned_folder_has_learnt_its_pairs_and_serves(fine_tuned):
    folder, model = fine_tuned
    assert json.loads((folder / "report.json").read_text())["text"]["0.5"]["f1"] == 1
    assert AutoConfig.from_pretrained(folder / "model").id2label == {0: "not_continuous", 1: "continuous"}
    assert model.probabilities([RUNS_ON, Pair("", "x"), ENDS]).round().tolist() == [1, 0, 0]


def test_short_pair_with_its_markup_scores_as_in_transformers(fine_tuned):
    _, model = fine_tuned
    pair = Pair(table(items(1, 2)), "and so on")
    inputs = model.tokenizer(pair.previous, pair.following, return_tensors="pt")
    assert model.tokens(pair).ids == inputs["input_ids"][0].tolist()
    expected = model.network(**inputs).logits.softmax(1)[0, 1].item()
    assert model.probabilities([Pair("long " * 99, "er"), pair])[1] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("before", "after", "kept"), [(399, 399, (254, 254)), (399, 149, (358, 150)), (3, 4, (4, 5))])
def test_long_pair_keeps_the_tokens_at_the_break(fine_tuned, before, after, kept):
    tokens = fine_tuned[1].tokens(Pair("a " * before + "b", "c" + " d" * after)).tokens
    assert tokens == ["<s>", *["▁a"] * (kept[0] - 1), "▁b", "</s>", "</s>", "▁c", *["▁d"] * (kept[1] - 1), "</s>"]


def test_models_that_are_no_two_class_classifier_are_refused(small_base, tmp_path):
    config = AutoConfig.from_pretrained(fetch_encoder(), hidden_size=12, num_hidden_layers=1)
    AutoModel.from_config(config).save_pretrained(tmp_path / "encoder")
    AutoModelForSequenceClassification.from_config(config).save_pretrained(tmp_path / "mute")
    causes = {
        small_base: "3 classes",
        "encoder": "not trained as a classifier",
        "mute": "tokenizer",
        "absent": "cannot be loaded",
    }
    for name, cause in causes.items():
        with pytest.raises(ModelError, match=cause):
            PairModel(str(tmp_path / name))


def test_head_trains_from_json_lines_the_same_each_time_and_reports_kinds_apart(encoder, tmp_path):
    write_examples(generated_examples(12, 1), pairs := tmp_path / "pairs.jsonl")
    for name in "ab":
        output = train(
            pairs, "-o", tmp_path / f"{name}.safetensors", "--cache", tmp_path, "--json", tmp_path / "r.json"
        )
    assert (tmp_path / "a.safetensors").read_bytes() == (tmp_path / "b.safetensors").read_bytes()
    report = json.loads((tmp_path / "r.json").read_text())
    assert {kind: list(report[kind]) for kind in report} == {"text": ["0.5", "0.8"], "table": ["0.5", "0.8"]}
    assert report["text"]["0.5"]["f1"] > 0.8
    assert "F0.5" in output
    pairs = [Pair(" ".join(PROSE), " ".join(GOES_ON)), Pair(" ".join(GOES_ON), " ".join(NEW_SECTION[1:]))]
    runs_on, ends = load_scorer(encoder, str(tmp_path / "a.safetensors")).probabilities(pairs)
    assert runs_on > 0.5 > ends


def test_measures_count_merges_above_the_threshold():
    found = measures([1, 1, 1, 1, 0, 0], [0.9, 0.9, 0.8, 0.1, 0.9, 0.1], 0.8)
    expected = {"precision": 2 / 3, "recall": 1 / 2, "f1": 4 / 7, "f0.5": 5 / 8, "false_positive_rate": 1 / 2}
    assert found == pytest.approx({"pairs": 6, **expected})


def test_rule_reads_punctuation_and_counts_columns():
    wide, narrow = table(items(1, 2)), table([("a", "b")])
    pairs = [RUNS_ON, ENDS, Pair(wide, wide), Pair(wide, narrow), Pair(wide, "text")]
    assert [rule_merges(pair) for pair in pairs] == [True, False, True, False, False]


def test_pairs_as_people_save_them_are_read_and_their_kind_is_found(tmp_path):
    records = [
        {"previous": "one\u2028two", "following": "three", "label": "continuous"},
        {"previous": table(items(1, 2)), "following": "x", "label": False},
    ]
    text = "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    (path := tmp_path / "pairs.jsonl").write_text(text, "utf-8-sig")
    assert [(one.continuous, one.kind) for one in read_examples(path)] == [(True, "text"), (False, "table")]


@pytest.mark.parametrize(
    "line", ["{", "[]", '{"previous": "a", "label": 1}', '{"previous": "a", "following": "b", "label": 2}']
)
def test_bad_line_is_named(tmp_path, line):
    (path := tmp_path / "pairs.jsonl").write_text(f'{{"previous": "a", "following": "b", "label": 1}}\n{line}\n')
    with pytest.raises(DataError, match="line 2"):
        read_examples(path)


def test_paragraphs_and_tables_are_recovered_from_where_words_lie(tmp_path):
    paragraphs = (PROSE + GOES_ON, NEW_SECTION[:1], NEW_SECTION[1:])

    def draw(canvas):
        canvas.setFont("Helvetica", 11)
        for row, line in enumerate(line for paragraph in paragraphs for line in (*paragraph, "")):
            canvas.drawString(70, 780 - 14 * row, line)
        for row, cells in enumerate([ITEMS, *items(1, 4), ITEMS, *items(1, 3)]):
            for left, cell in zip((70, 120, 300, 400), cells, strict=True):
                canvas.drawString(left, 550 - 18 * row, cell)

    (path := tmp_path / "page.pdf").write_bytes(printed(draw))
    content = read_content(path, "one")
    assert content.flows[0] == paragraphs
    assert [(grid.header, list(grid.rows)) for grid in content.grids] == [(ITEMS, items(1, 4)), (ITEMS, items(1, 3))]


def test_generated_pairs_hold_the_hard_cases_under_both_labels():
    cases = {(one.case.partition(", ")[2], one.continuous) for one in generated_examples(25, 2)}
    assert {(case, label) for case in ("after a full stop", "before a capital") for label in (True, False)} <= cases
    assert {
        ("header repeated", True),
        ("next table, same header", False),
        ("next table, other columns", False),
    } <= cases
