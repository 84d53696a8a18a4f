"""Saved models with a text: their size, their limits, and damage that no checksum shows."""

import json
import subprocess
import sys
import zipfile
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from text_cases import WordVectors, tickets

from s4vm_formula import load, s4vm

DF, TRUTH = tickets(45)
ENCODER = "training", "design", "texts", 0, 1
VOCABULARY = (*ENCODER, "words", "vocabulary")
SURROGATE = "fit", "surrogate"


@pytest.fixture(scope="module")
def model():
    return s4vm("topic ~ text(body) + hours", DF, text_model=WordVectors(), random_state=0)


def save_changed(model, path, keys, change):
    """Save it with `change(value)` for the value at `keys`, which may be an array."""
    model.save(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members["s4vm.json"])
    parent = reduce(getitem, keys[:-1], document)
    if isinstance(entry := parent[keys[-1]], dict) and "$array" in entry:
        array = np.frombuffer(members[entry["$array"]], entry["dtype"]).reshape(entry["shape"])
        members[entry["$array"]] = np.full_like(array, change(array)).tobytes()
    else:
        parent[keys[-1]] = change(entry)
    with zipfile.ZipFile(path, "w") as archive:
        for name, member in (members | {"s4vm.json": json.dumps(document)}).items():
            archive.writestr(name, member)
    return path


@pytest.mark.parametrize(
    ("keys", "change", "cause"),
    [
        ((*VOCABULARY, "runs"), lambda _: list(map(str, range(10**6))), "1,000,000 terms"),
        ((*VOCABULARY, "words", 0), lambda _: "x" * 41, "short words"),
        ((*VOCABULARY, "alphabet", 0, 1), lambda _: "x" * 9, "an alphabet"),
        ((*VOCABULARY, "alphabet", 0, 1), lambda _: "x " * 13, "an alphabet"),
        ((*ENCODER, "words", "center"), lambda _: 1e308, "coordinates"),
        ((*ENCODER, "sentence_center"), lambda _: -1e308, "coordinates"),
        (("training", "x"), lambda _: 1e308, "coordinates"),
        (("training", "design", "coding", "predictors"), lambda p: [*p, p[0]], "one term for each"),
        (("fit", "baseline", "svm", "index"), lambda _: 0, "distinct rows"),
    ],
)
def test_a_file_past_a_limit_is_refused(model, tmp_path, keys, change, cause):
    with pytest.raises(ValueError, match="is damaged") as caught:
        load(save_changed(model, tmp_path / "model", keys, change))
    assert cause in str(caught.value.__cause__)


@pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function"])
def test_scores_that_overflow_give_no_answer(model, tmp_path, method):
    path = save_changed(model, tmp_path / "model", (*SURROGATE, "weights"), lambda _: 1e308)
    with pytest.raises(ValueError, match="scores overflow"):
        getattr(load(path, text_model=WordVectors()), method)(DF[:2])


def test_a_huge_probe_matches_no_model(model, tmp_path):
    keys = "training", "design", "sentence_model", "probe"
    path = save_changed(model, tmp_path / "model", keys, lambda _: 3e38)
    with pytest.raises(ValueError, match="gives other vectors"):
        load(path, text_model=WordVectors())


def test_the_characters_with_the_longest_spellings_can_be_saved(tmp_path):
    table = pd.DataFrame({"y": ["a", "b"] * 3, "body": ["\ufdfa", "\u3316"] * 3})
    s4vm("y ~ text(body)", table).save(tmp_path / "model")
    assert load(tmp_path / "model").predict(table).tolist() == table["y"].tolist()


def test_a_text_past_the_limit_is_refused_wherever_it_comes(model, tmp_path):
    long = DF.assign(body=["a " * 500_001, *DF["body"][1:]])
    model.save(tmp_path / "model", rows=False)
    for call in (
        lambda: load(tmp_path / "model").predict(long),
        lambda: s4vm("topic ~ text(body)", DF, unlabeled=long),
        lambda: s4vm("topic ~ .", long),
    ):
        with pytest.raises(ValueError, match="1,000,002 characters, and the limit is 1,000,000"):
            call()


@pytest.mark.parametrize("rows", [True, False])
def test_a_support_vector_is_saved_once(model, tmp_path, rows):
    model.save(path := tmp_path / "model", rows=rows)
    coordinates = model.SV.to_numpy()[0, :8].tobytes()  # a text's columns are not scaled
    with zipfile.ZipFile(path) as archive:
        landmarks = json.loads(archive.read("s4vm.json"))["fit"]["surrogate"]["rows"]["$array"]
        members = [archive.read(name) for name in archive.namelist() if name != landmarks]
    assert sum(coordinates in member for member in members) == 1
    np.testing.assert_array_equal(load(path).SV, model.SV)


def test_keywords_of_classes_with_different_numbers_of_words():
    table = pd.DataFrame({"y": ["a", "b"] * 3, "body": ["red fox", "hen"] * 3})
    found = s4vm("y ~ text(body)", table).keywords()
    assert (set(found["a"]), found["b"].tolist()) == ({"red", "fox"}, ["hen", None])


@pytest.mark.parametrize("column", ["topic", "channel"])
def test_a_level_that_is_no_unicode_works_or_is_named(column):
    """Whether pandas can hold a lone surrogate depends on its version."""
    table = DF.assign(topic=TRUTH).astype({column: object})
    table.loc[table[column] == table[column].iloc[0], column] = "caf\udce9"
    try:
        outcome = len(s4vm("topic ~ text(body) + channel", table).predict(table))
    except ValueError as error:
        outcome = str(error).split(";")[0]
    assert outcome in (len(table), "The value 'caf\\udce9' is no valid Unicode")


@pytest.mark.parametrize("fuzzer", ["fuzz_files", "fuzz_formulas"])
def test_the_fuzzers_find_nothing_in_their_first_inputs(fuzzer):
    command = [sys.executable, "-m", f"benchmarks.{fuzzer}", "200"]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "200 inputs" in done.stdout
