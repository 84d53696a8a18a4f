"""A real sentence model is tuned. Its classes are the form of a sentence, and not the topic."""

import _thread
import itertools
import multiprocessing
import threading

import numpy as np
import pandas as pd
import pytest

from s4vm_formula import load, s4vm

pytestmark = pytest.mark.sentence_model

FORMULA = "first ~ text(body)"
MINI_LM = "sentence-transformers/all-MiniLM-L6-v2"
ANIMALS = ["dog", "cat", "horse", "wolf", "sheep", "goat", "tiger", "mouse"]
PEOPLE = ["nurse", "pilot", "farmer", "lawyer", "baker", "judge", "poet", "clerk"]


def meetings():
    """Which comes first, the animal or the person? Each class has the same words."""
    pairs = list(itertools.product(ANIMALS, PEOPLE))
    rows = [(f"the {a} saw the {b} go", "animal") for a, b in pairs]
    rows += [(f"the {b} saw the {a} go", "person") for a, b in pairs]
    return pd.DataFrame(rows, columns=["body", "first"]).sample(frac=1, random_state=0)


ALL = meetings().reset_index(drop=True)
DF, NEW = ALL[:100].assign(first=ALL["first"][:40]), ALL[100:]


@pytest.fixture(scope="module")
def own():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MINI_LM)


@pytest.fixture(scope="module")
def model():
    return s4vm(FORMULA, DF, text_model=MINI_LM)


def test_it_learns_what_the_frozen_model_hardly_sees(model, own):
    frozen = s4vm(FORMULA, DF, text_model=own, text_tuning=False)
    right = [
        fit.predict_proba(NEW).to_numpy()[np.arange(len(NEW)), (NEW["first"] == "person") * 1]
        for fit in (frozen, model)
    ]
    assert np.mean(right[1] > 0.5) > 0.95
    assert right[1].mean() > right[0].mean() + 0.05


def test_one_seed_gives_one_model_and_nothing_of_the_user_s_changes(model, own, capsys):
    import torch

    weights = {name: tensor.clone() for name, tensor in own.state_dict().items()}
    state, length = torch.get_rng_state(), own.max_seq_length
    again = s4vm(FORMULA, DF, text_model=own, progress=True)
    assert "Tuning the sentence model" in capsys.readouterr().err
    np.testing.assert_allclose(again.predict_proba(NEW), model.predict_proba(NEW), atol=1e-6)
    assert all(torch.equal(weights[name], tensor) for name, tensor in own.state_dict().items())
    assert all(tensor.requires_grad and tensor.grad is None for tensor in own.parameters())
    assert torch.equal(state, torch.get_rng_state())
    assert (own.max_seq_length, own.training) == (length, False)


def test_a_file_is_small_and_predicts_the_same(model, tmp_path):
    model.save(path := tmp_path / "model")
    assert 10e6 < path.stat().st_size < 15e6
    both = pd.concat([DF, NEW])
    np.testing.assert_allclose(load(path).predict_proba(both), model.predict_proba(both), atol=1e-4)


def test_ctrl_c_stops_the_tuning(own, monkeypatch, ctrl_c):
    from s4vm_formula._tables.text.torch_network import _Student

    steps, learn = [], _Student.learn

    def interrupted(student, batch):
        steps.append(threading.current_thread())
        if len(steps) == 2:
            _thread.interrupt_main()
        learn(student, batch)

    monkeypatch.setattr(_Student, "learn", interrupted)
    with pytest.raises(KeyboardInterrupt):
        s4vm(FORMULA, DF, text_model=own)
    steps[-1].join()
    assert len(steps) == 2


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_tunes_after_a_tuning():
    import torch

    def work():
        assert s4vm(FORMULA, DF[20:], text_model=MINI_LM).predict(NEW).notna().all()

    torch.set_num_threads(2)  # however many cores there are, torch starts threads
    work()
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(300)
    child.kill()
    assert child.exitcode == 0
