"""Tuning a sentence model, with a stand-in that learns its labels by heart."""

import pickle

import numpy as np
import pandas as pd
import pytest
from tuning_cases import FORMULA, Learner, tones

from s4vm_formula import Labeling, S4VMClassifier, evaluate, load, s4vm, tune_control, tune_s4vm
from s4vm_formula._fitting.text_tuning.lessons import plan_batches, share_of_tuning
from s4vm_formula._method.committee import committee

DF, TRUTH = tones()
NEW, NEW_TRUTH = tones(90, 0, seed=1)
HALVES = tune_control(cross=2, best_model=False)
LABELED_TEXTS = set(DF.dropna()["body"])


def right(labels, truth=TRUTH):
    return np.mean(np.asarray(labels) == truth[labels.index])


@pytest.fixture(scope="module")
def model():
    return s4vm(FORMULA, DF, text_model=Learner())


def test_a_tuned_model_labels_rows_that_the_frozen_one_cannot(model):
    frozen = s4vm(FORMULA, DF, text_model=(learner := Learner()), text_tuning=False)
    assert not learner.lessons
    assert right(frozen.transduction) < 0.5
    assert right(model.transduction) > 0.9
    assert right(model.predict(NEW), NEW_TRUTH) > 0.9
    assert "tuned on the labels" in str(model.summary())
    assert "tuned" not in str(frozen.summary())


def test_predict_agrees_with_the_fit(model):
    assert right(model.predict(DF[DF["tone"].isna()]), model.transduction) > 0.98
    np.testing.assert_array_equal(model.predict(DF.dropna()), model.fitted)


def test_it_helps_the_plain_svm_when_all_rows_have_labels():
    assert right(s4vm(FORMULA, DF.dropna(), text_model=Learner()).predict(NEW), NEW_TRUTH) > 0.9


def test_the_estimator_tunes_too():
    fit = S4VMClassifier(text_model=Learner()).fit(DF["body"], DF["tone"])
    assert fit.score(NEW["body"], NEW_TRUTH) > 0.9
    fit.set_params(text_model=Learner(), text_tuning=False).fit(DF["body"], DF["tone"])
    assert not fit.text_model.lessons


def test_each_text_is_read_once_by_the_last_model():
    s4vm(FORMULA, DF, text_model=(learner := Learner()), probability=True).predict(DF)
    assert [len(lesson) for lesson in learner.lessons] == [40, 40, 40, 60]
    times = pd.Series(learner.read).value_counts()
    assert set(times.drop(list(LABELED_TEXTS))) == {1}


@pytest.mark.parametrize("factor", [1, -2], ids=["no error to mend", "no better than chance"])
def test_with_no_weight_the_table_is_not_read_and_the_fit_is_the_frozen_one(monkeypatch, factor):
    def judged(*arguments):
        found = committee.fit_committee(*arguments)
        found.left_out[:] = factor * found.labeled.targets
        return found

    monkeypatch.setattr("s4vm_formula._fitting.text_tuning.learning.fit_committee", judged)
    tuned = s4vm(FORMULA, DF, text_model=(learner := Learner()))
    frozen = s4vm(FORMULA, DF, text_model=Learner(), text_tuning=False)
    assert len(learner.lessons) == 3
    assert set(learner.read) == LABELED_TEXTS
    pd.testing.assert_frame_equal(tuned.predict_proba(NEW), frozen.predict_proba(NEW))


def test_labels_learned_by_heart_flatter_nothing():
    by_heart = s4vm(FORMULA, DF, text_model=Learner(generalizes=False), cross=3)
    assert by_heart.tot_accuracy < 50
    assert by_heart.predict_proba(NEW).max(axis=1).mean() < 0.55


def test_a_wrong_label_is_suspected_although_the_model_learned_it():
    wrong = DF.assign(tone=DF["tone"].where(DF.index != 3, "angry"))
    assert s4vm(FORMULA, wrong, text_model=Learner()).suspect_labels(1).index.tolist() == [3]


def test_a_text_that_says_nothing_hides_no_other_column():
    table = DF.assign(size=pd.factorize(TRUTH)[0] + np.linspace(0, 0.5, len(DF)) % 0.07)
    fit = s4vm(f"{FORMULA} + size", table, text_model=Learner(generalizes=False))
    assert right(fit.transduction) > 0.97


@pytest.mark.parametrize(
    "work",
    [
        lambda **given: s4vm(cross=2, **given).tot_accuracy / 100,
        lambda **given: 1 - tune_s4vm(cost=[1, 10], tunecontrol=HALVES, **given).best_performance,
        lambda **given: evaluate(n_labeled=45, repeats=2, **given).draws["s4vm"].mean() / 100,
    ],
    ids=["cross", "tune", "evaluate"],
)
def test_each_fold_tunes_without_the_labels_that_score_it(work):
    accuracy = work(formula=FORMULA, data=tones(n_labeled=90)[0], text_model=(learner := Learner()))
    assert sum(len(lesson) <= 45 for lesson in learner.lessons) == 2 * 4  # whatever the settings
    assert accuracy > 0.85


def test_validation_rows_get_the_scores_of_the_split():
    result = tune_s4vm(
        FORMULA,
        DF,
        cost=[10],
        text_model=Learner(),
        validation_x=NEW.assign(tone=NEW_TRUTH),
        tunecontrol=tune_control(sampling="fix"),
    )
    assert result.best_performance < 0.1
    assert right(result.best_model.predict(NEW), NEW_TRUTH) > 0.9


def test_a_group_or_a_repeated_text_is_left_out_whole():
    table = pd.concat([DF, DF[:20]], ignore_index=True)
    table["author"] = np.arange(len(table)) // 2
    s4vm(FORMULA, table, groups="author", text_model=(learner := Learner()))
    lessons = learner.lessons[:3]
    assert all(sum(text in lesson for lesson in lessons) == 2 for text in LABELED_TEXTS)
    for _, texts in table.dropna().groupby("author")["body"]:
        assert all(len(set(texts.isin(lesson))) == 1 for lesson in lessons)


def test_two_texts_beside_many_levels_and_flags_for_scale():
    table = DF.assign(title=DF["body"].str[4:], shop=pd.Categorical(range(240), range(600)))
    table.loc[::7, "title"] = None
    formula = f"{FORMULA} + shop + text(title)"
    n_columns = len(s4vm(formula, table, text_model=Learner(), text_tuning=False).scaled)
    fit = s4vm(formula, table, text_model=Learner(), scale=[True] * n_columns)
    assert right(fit.transduction) > 0.9
    assert right(fit.predict(table)) > 0.9


@pytest.mark.parametrize(
    "guidance",
    [{"classes": dict.fromkeys(TRUTH, "100 200")}, {"formula": f"{FORMULA} + guess(rule)"}],
    ids=["descriptions", "guesses"],
)
def test_it_overrules_useless_guesses(guidance, tmp_path):
    table, learner = DF.assign(rule=TRUTH.sample(frac=1, random_state=0).to_numpy()), Learner()
    fit = s4vm(**{"formula": FORMULA} | guidance, data=table, text_model=learner)
    assert right(fit.transduction) > 0.9
    fit.save(path := tmp_path / "model")
    assert right(load(path, text_model=learner).predict(NEW), NEW_TRUTH) > 0.9


def test_tuning_begins_in_small_steps():
    s4vm(FORMULA, tones(60, 16)[0], text_model=(learner := Learner()))
    assert not learner.lessons
    first = s4vm(FORMULA, tones(60, 17)[0], text_model=learner)
    frozen = s4vm(FORMULA, tones(60, 17)[0], text_model=learner, text_tuning=False)
    assert learner.lessons
    assert abs(first.predict_proba(NEW) - frozen.predict_proba(NEW)).mean(axis=None) < 0.02
    for n_classes in 2, 10, 50:
        shares = [share_of_tuning(n, n_classes) for n in range(300)]
        assert (shares[0], shares[-1]) == (0, 1)
        assert 0 <= np.diff(shares).min() <= np.diff(shares).max() < 0.06


@pytest.mark.parametrize(("n_texts", "n_rounds"), [(5, 3), (100, 3), (1000, 3), (100_000, 0.064)])
def test_the_work_of_a_lesson_is_bounded(n_texts, n_rounds):
    batches = plan_batches(["text"] * n_texts, np.random.default_rng(0))
    assert len(batches) <= 200
    assert len(np.concatenate(batches)) / n_texts == pytest.approx(n_rounds, rel=0.02)


def test_a_function_and_a_regression_are_not_tuned():
    s4vm(FORMULA, DF, text_model=(learner := Learner()).__call__)
    s4vm(FORMULA, DF.assign(tone=np.linspace(0, 1, len(DF))), text_model=learner)
    assert not learner.lessons


def test_text_tuning_must_be_a_flag():
    with pytest.raises(ValueError, match="`text_tuning` must be"):
        s4vm(FORMULA, DF, text_model=Learner(), text_tuning="no")


@pytest.mark.parametrize("rows", [True, False])
def test_a_saved_model_predicts_the_same_and_holds_no_text(model, tmp_path, rows):
    model.save(path := tmp_path / "model", rows=rows)
    loaded, both = load(path, text_model=(learner := Learner())), pd.concat([NEW, DF])
    pd.testing.assert_frame_equal(loaded.predict_proba(both), model.predict_proba(both))
    assert not learner.lessons
    assert DF["body"][0].encode() not in path.read_bytes()
    with pytest.raises(ValueError, match="a function cannot stand in"):
        load(path, text_model=learner.__call__).predict(NEW)


def test_a_blank_beside_a_tuned_text_is_filled_as_at_the_fit(tmp_path):
    table = DF.assign(size=np.where(DF.index % 9, DF.index % 7, np.nan))
    fit = s4vm(f"{FORMULA} + size", table, text_model=(learner := Learner()))
    fit.save(path := tmp_path / "model")
    values = load(path, text_model=learner).decision_function(table[:60])
    np.testing.assert_allclose(values, fit.decision_values, atol=1e-5)


@pytest.mark.parametrize(
    "damage",
    [{"weight": 2.0}, {"center": np.zeros(5)}, {"labeled": ()}, {"head": np.full((25, 3), 1e300)}],
    ids=lambda damage: next(iter(damage)),
)
def test_a_damaged_tuning_is_refused(model, tmp_path, monkeypatch, damage):
    for name, value in damage.items():
        monkeypatch.setitem(vars(model._training.design.texts["body"].tuned), name, value)
    model.save(path := tmp_path / "model")
    with pytest.raises(ValueError, match="damaged"):
        load(path)


def test_a_pickled_model_predicts_the_same(model):
    assert not model._training.rows.texts
    pd.testing.assert_series_equal(
        pickle.loads(pickle.dumps(model)).predict(NEW), model.predict(NEW)
    )


def test_a_job_tunes_once_for_its_labels_and_never_to_ask(tmp_path):
    def job(table):
        rows, learner = table.reset_index(names="id"), Learner()
        return Labeling(FORMULA, rows, folder=tmp_path, id="id", text_model=learner), learner

    first, learner = job(DF[:200])
    first.ask(5)
    assert not learner.lessons
    labels = first.model.transduction
    assert right(labels) > 0.9

    again, learner = job(DF[:200])
    pd.testing.assert_series_equal(again.model.transduction, labels)
    assert not learner.lessons + learner.read

    grown, learner = job(DF)
    assert right(grown.model.transduction) > 0.9
    assert not learner.lessons
    assert set(learner.read) == set(DF["body"][200:])

    relabeled, learner = job(tones(n_labeled=63)[0])
    assert right(relabeled.model.transduction) > 0.9
    assert len(learner.lessons) == 4

    (kept,) = tmp_path.rglob("text-1.npz")
    kept.write_bytes(kept.read_bytes()[:1000])
    damaged, _ = job(tones(n_labeled=63)[0])
    pd.testing.assert_series_equal(damaged.model.transduction, relabeled.model.transduction)
