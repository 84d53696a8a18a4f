"""`text_model`: stand-ins show what is asked of a model, and one real model is run."""

import multiprocessing
import re
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from text_cases import TOPIC_WORDS, WordVectors, accuracy, tickets

from s4vm_formula import evaluate, load, s4vm, tune_control, tune_s4vm
from s4vm_formula._tables.text.model_calls import LONG_PROBE, PROBE
from s4vm_formula._tables.text.sentences import SentenceModel

DF, TRUTH = tickets(n_labeled=18)
NEW, NEW_TRUTH = tickets(30, seed=1)
LABELED = DF.assign(topic=TRUTH)
FORMULA = "topic ~ text(body)"
MINI_LM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def hub(monkeypatch):
    """A stand-in for sentence-transformers, which records downloads."""
    hub = SimpleNamespace(on_machine=set(), downloads=[], seed=0)

    def open_model(name, local_files_only):
        if name == "half/copied":
            raise ArithmeticError("incomplete metadata")  # as foreign to us as safetensors' own
        if name not in hub.on_machine:
            if local_files_only or name == "no/such":
                raise OSError("not found")
            hub.downloads.append(name)
            hub.on_machine.add(name)
        vectors = WordVectors(hub.seed)
        return SimpleNamespace(encode=lambda texts, show_progress_bar: vectors(texts))

    module = SimpleNamespace(SentenceTransformer=open_model)
    monkeypatch.setitem(sys.modules, "sentence_transformers", module)
    return hub


def test_a_model_knows_words_that_the_data_lacks():
    words = " ".join(TOPIC_WORDS.values()).split()
    foreign = {word: chr(0x5D0 + n % 20) * (2 + n // 20) for n, word in enumerate(words)}
    new = NEW.assign(body=[" ".join(foreign.get(w, w) for w in t.split()) for t in NEW["body"]])
    vectors = WordVectors(synonyms={other: word for word, other in foreign.items()})
    with_model, without = (s4vm(FORMULA, LABELED, text_model=m) for m in (vectors, None))
    assert accuracy(with_model.predict(new), NEW_TRUTH) > 0.7
    assert accuracy(without.predict(new), NEW_TRUTH) < 0.6


@pytest.mark.parametrize(
    "work",
    [
        lambda **given: s4vm(cross=5, probability=True, **given).predict(given["data"]),
        lambda **given: tune_s4vm(cost=[1, 10], tunecontrol=tune_control(cross=2), **given),
        lambda **given: evaluate(n_labeled=6, repeats=2, **given),
    ],
    ids=["cross", "tune", "evaluate"],
)
def test_each_distinct_text_is_encoded_once(work):
    table, vectors = pd.concat([DF[:60], DF[40:60]], ignore_index=True), WordVectors()
    table["title"] = [*table["body"][1:], ""]
    work(formula=f"{FORMULA} + text(title)", data=table, text_model=vectors, random_state=0)
    del vectors.asked[PROBE], vectors.asked[LONG_PROBE]
    assert vectors.asked == dict.fromkeys(table["body"], 1)


def test_stored_vectors_spare_a_later_fit_the_model():
    stored, later = {}, WordVectors()
    first = s4vm(FORMULA, LABELED, text_model=SentenceModel.of(WordVectors(), stored))
    second = s4vm(FORMULA, LABELED, text_model=SentenceModel.of(later, stored))
    assert not later.asked
    np.testing.assert_array_equal(first.decision_values, second.decision_values)
    with pytest.raises(ValueError, match="other vectors"):
        s4vm(FORMULA, NEW, text_model=SentenceModel.of(WordVectors(seed=1), stored))


def test_a_function_is_passed_again_to_load(tmp_path):
    model = s4vm(FORMULA, DF, text_model=WordVectors(), random_state=0)
    model.save(path := tmp_path / "model")
    pd.testing.assert_series_equal(load(path).transduction, model.transduction)
    with pytest.raises(ValueError, match=r"load\(path, text_model="):
        load(path).predict(NEW)
    with pytest.raises(ValueError, match="other vectors"):
        load(path, text_model=WordVectors(seed=1))
    values = load(path, text_model=WordVectors()).decision_function(NEW)
    pd.testing.assert_frame_equal(values, model.decision_function(NEW))


def test_a_function_that_changes_after_the_fit_is_refused():
    model = s4vm(FORMULA, LABELED, text_model=(vectors := WordVectors()))
    vectors.seed = 1
    with pytest.raises(ValueError, match="other vectors"):
        model.predict(NEW)


class Transformer:
    """As a SentenceTransformer, with words for tokens."""

    def __init__(self, max_seq_length):
        self.max_seq_length, self.longest = max_seq_length, 0

    def encode(self, texts):
        self.longest = max(self.longest, *(len(text.encode()) for text in texts))
        return WordVectors()([" ".join(text.split()[: self.max_seq_length]) for text in texts])


def test_a_model_that_reads_less_of_each_text_than_at_the_fit_is_refused(tmp_path):
    model = s4vm(FORMULA, LABELED, text_model=(transformer := Transformer(256)))
    model.save(path := tmp_path / "model")
    transformer.max_seq_length = 128
    with pytest.raises(ValueError, match="other vectors"):
        model.predict(NEW)
    with pytest.raises(ValueError, match="other vectors"):
        load(path, text_model=transformer)


def test_a_model_gets_only_what_it_can_read():
    model = s4vm(FORMULA, LABELED, text_model=(transformer := Transformer(64)))
    text = NEW["body"].iloc[0]
    texts = pd.Series([text, f"{text} \ud83d", f"{text} " * 2000], dtype=object)
    assert len(set(model.predict(pd.DataFrame({"body": texts})))) == 1
    assert transformer.longest <= 6400


def test_a_saved_file_starts_no_download(hub, tmp_path):
    model = s4vm(FORMULA, LABELED, text_model="some/model")
    model.save(path := tmp_path / "model")
    assert "some/model" in repr(model)
    expected = model.predict(NEW).tolist()
    assert load(path).predict(NEW).tolist() == expected
    hub.on_machine.clear()
    with pytest.raises(ValueError, match=r"not on this machine.*load\(path, text_model="):
        load(path).predict(NEW)
    assert hub.downloads == ["some/model"]
    assert load(path, text_model="some/model").predict(NEW).tolist() == expected
    assert hub.downloads == ["some/model"] * 2


def test_a_name_that_now_means_other_weights_is_refused(hub, tmp_path):
    s4vm(FORMULA, LABELED, text_model="some/model").save(tmp_path / "model")
    hub.seed = 1
    with pytest.raises(ValueError, match="other vectors"):
        load(tmp_path / "model").predict(NEW)


def test_a_missing_model_or_library_is_named(hub, monkeypatch):
    with pytest.raises(ValueError, match="Cannot load the `text_model` 'no/such'"):
        s4vm(FORMULA, DF, text_model="no/such")
    with pytest.raises(ValueError, match=r"'half/copied': incomplete metadata.*only in part"):
        s4vm(FORMULA, DF, text_model="half/copied")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ImportError, match=r"s4vm_formula\[text\]"):
        s4vm(FORMULA, DF, text_model="some/model")


@pytest.mark.parametrize(
    ("text_model", "message"),
    [
        (3, "name or folder"),
        ("", "name or folder"),
        (lambda texts: np.ones(len(texts)), "its shape is"),
        (lambda texts: np.ones((1, 4)), "its shape is"),
        (lambda texts: texts, "dense matrix"),
        (lambda texts: np.full((len(texts), 4), np.nan), "finite"),
        (lambda texts: np.eye(len(texts)), "one length"),
        (lambda texts: np.ones((len(texts), 8193)), "8,192"),
    ],
)
def test_what_is_no_sentence_model_is_refused(text_model, message):
    with pytest.raises((ValueError, TypeError), match=message):
        s4vm(FORMULA, DF, text_model=text_model)


def test_a_model_with_no_text_to_read_is_refused(tmp_path):
    with pytest.raises(ValueError, match="needs a text"):
        s4vm("topic ~ hours", DF, text_model=WordVectors())
    s4vm(FORMULA, LABELED).save(tmp_path / "model")
    with pytest.raises(ValueError, match="takes none"):
        load(tmp_path / "model", text_model=WordVectors())
    with pytest.raises(ValueError, match="cannot be tuned"):
        tune_s4vm(FORMULA, DF, ranges={"text_model": ["a", "b"]})


def test_too_many_cells_are_refused_before_any_text_is_encoded():
    asked = []

    def wide(texts):
        asked.extend(texts)
        return np.ones((len(texts), 8000))

    with pytest.raises(ValueError, match="limit is 500,000,000 cells"):
        s4vm(FORMULA, pd.concat([DF] * 420, ignore_index=True), text_model=wide)
    assert asked == [PROBE, LONG_PROBE]


@pytest.mark.parametrize("progress", [True, False])
def test_encoding_shows_progress(progress, capsys):
    s4vm(FORMULA, LABELED, text_model=WordVectors(), progress=progress)
    assert ("Sentence model" in capsys.readouterr().err) == progress


# No word of a topic here is in the tickets.
PARAPHRASES = pd.DataFrame(
    {
        "body": [
            "You took too much money from me",
            "When does the truck bring what I ordered?",
            "I cannot sign in to my account",
        ]
    }
)


@pytest.fixture(scope="module")
def real():
    return s4vm(FORMULA, DF, text_model=MINI_LM, random_state=0)


@pytest.mark.sentence_model
def test_a_real_model_knows_paraphrases(real):
    assert accuracy(real.transduction, TRUTH) > 0.9
    assert real.predict(PARAPHRASES).tolist() == list(TOPIC_WORDS)


@pytest.mark.sentence_model
def test_a_real_model_is_found_on_the_machine_in_a_folder_or_loaded(real, tmp_path):
    from sentence_transformers import SentenceTransformer

    real.save(path := tmp_path / "model", rows=False)
    loaded = SentenceTransformer(MINI_LM)
    loaded.save(str(tmp_path / "folder"))
    for text_model in (None, tmp_path / "folder", loaded):
        values = load(path, text_model=text_model).decision_function(NEW)
        np.testing.assert_allclose(values, real.decision_function(NEW), atol=1e-3)
    with pytest.raises(ValueError, match="other vectors"):
        load(path, text_model=lambda texts: loaded.encode([f"query: {text}" for text in texts]))


@pytest.mark.sentence_model
def test_a_real_model_that_is_changed_or_half_copied_is_named(real, tmp_path):
    from sentence_transformers import SentenceTransformer

    real.save(path := tmp_path / "model")
    loaded = SentenceTransformer(MINI_LM)
    loaded.save(str(folder := tmp_path / "folder"))
    for loaded.max_seq_length in 128, 384:
        with pytest.raises(ValueError, match="other vectors"):
            load(path, text_model=loaded)
    (weights,) = folder.glob("*.safetensors")
    weights.write_bytes(weights.read_bytes()[:1_000_000])
    with pytest.raises(ValueError, match="only in part"):
        load(path, text_model=folder)
    broken = pd.Series([f"{text} \ud83d" for text in PARAPHRASES["body"]], dtype=object)
    assert real.predict(pd.DataFrame({"body": broken})).tolist() == list(TOPIC_WORDS)


@pytest.mark.sentence_model
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_predicts_and_fits_after_a_fit(real):
    import torch

    def work():
        new = PARAPHRASES.assign(body=PARAPHRASES["body"] + " now")
        assert real.predict(new).tolist() == list(TOPIC_WORDS)
        assert accuracy(s4vm(FORMULA, DF, text_model=MINI_LM).transduction, TRUTH) > 0.9

    torch.set_num_threads(2)  # however many cores there are, torch starts threads
    real.predict(tickets(seed=2)[0])
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(120)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.sentence_model
def test_the_manual_s_blocks_run_with_a_real_model(tmp_path, monkeypatch):
    root = Path(__file__).parents[3]
    shutil.copytree(root / "examples", tmp_path / "examples")
    page = (root / "docs" / "text.md").read_text("utf-8")
    blocks = re.findall(r"^```py(?:thon)?\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks), namespace := {})
    assert MINI_LM in repr(namespace["model"])
