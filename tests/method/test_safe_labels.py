"""Steps 3 and 4 against the paper's definitions and brute force."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from method_cases import randoms, seeded
from scipy.optimize import linprog

from s4vm_formula._method.safe.gain import Gain
from s4vm_formula._method.safe.guard import guarded_labels
from s4vm_formula._method.safe.program import safe_labels

class_counts = st.integers(2, 4)
aversions = st.sampled_from([1, 1.5, 3, 10])


def j(labels, separator, baseline, aversion):
    earn = sum(a == t != b for a, t, b in zip(labels, separator, baseline, strict=True))
    lose = sum(b == t != a for a, t, b in zip(labels, separator, baseline, strict=True))
    return earn - aversion * lose


def noisy_copies(random, n_rows, n_classes):
    """A truth, and a baseline and separators that each get some of it wrong."""
    truth = random.integers(n_classes, size=n_rows)

    def copy(noise):
        return np.where(random.random(n_rows) < noise, random.permutation(truth), truth)

    separators = [copy(random.uniform(0, 0.6)) for _ in range(random.integers(1, 6))]
    return truth, copy(0.7), np.column_stack(separators)


@seeded
@given(randoms, class_counts, aversions)
def test_the_worst_case_gain_is_never_negative(random, n_classes, aversion):
    _, baseline, separators = noisy_copies(random, 60, n_classes)
    labels = safe_labels(Gain(baseline, separators, aversion), random.random(60)).labels
    worst = min(j(labels, separator, baseline, aversion) for separator in separators.T)
    assert worst > 0 or (labels == baseline).all()
    assert Gain(baseline, separators, aversion).worst_case(labels) == worst


@pytest.mark.parametrize("n_classes", [2, 3, 6])
def test_theorem_1_with_the_truth_among_the_separators_accuracy_never_falls(n_classes):
    random, gains = np.random.default_rng(n_classes), []
    for aversion in [1, 3] * 40:
        truth, baseline, separators = noisy_copies(random, 50, n_classes)
        separators = np.column_stack([separators, truth])
        labels = safe_labels(Gain(baseline, separators, aversion), random.random(50)).labels
        gains.append((labels == truth).sum() - (baseline == truth).sum())
    assert min(gains) >= 0
    assert np.mean(gains) > 5


@seeded
@given(randoms, st.integers(2, 3), aversions)
def test_the_linear_program_bounds_the_brute_force_optimum(random, n_classes, aversion):
    _, baseline, separators = noisy_copies(random, 6, n_classes)
    best = max(
        min(j(labels, separator, baseline, aversion) for separator in separators.T)
        for labels in product(range(n_classes), repeat=6)
    )
    safe = safe_labels(Gain(baseline, separators, aversion), np.zeros(6))
    assert Gain(baseline, separators, aversion).worst_case(safe.labels) <= best <= safe.bound + 1e-6


@seeded
@given(randoms, aversions)
def test_patterns_give_the_optimum_of_the_papers_program_with_a_variable_per_row(random, aversion):
    _, baseline, separators = noisy_copies(random, 80, 2)
    svm, hats = 2 * baseline - 1, 2 * separators.T - 1
    c = ((1 + aversion) * hats + (aversion - 1) * svm) / 4
    d = -c @ svm
    paper = linprog(
        np.r_[np.zeros(80), -1],
        np.column_stack([-c, np.ones(len(c))]),
        d,
        bounds=[(-1, 1)] * 80 + [(None, None)],
    )
    safe = safe_labels(Gain(baseline, separators, aversion), np.zeros(80))
    assert safe.bound == pytest.approx(-paper.fun, abs=1e-6)
    # By duality, the best answer to the duals (Eq. 7) gains exactly the optimum.
    answer = Gain(baseline, separators, aversion).best_on_average(safe.weights)
    gains = [j(answer, separator, baseline, aversion) for separator in separators.T]
    assert safe.weights @ gains == pytest.approx(safe.bound, abs=1e-6)


@seeded
@given(randoms, aversions)
def test_prior_weights_give_the_brute_force_optimum_of_eq_7(random, aversion):
    _, baseline, separators = noisy_copies(random, 5, 3)
    weights = random.dirichlet(np.ones(separators.shape[1]))

    def expected(labels):
        return weights @ [j(labels, separator, baseline, aversion) for separator in separators.T]

    best = max(map(expected, product(range(3), repeat=5)))
    assert expected(Gain(baseline, separators, aversion).best_on_average(weights)) == pytest.approx(
        best
    )


def balanced_accuracy(labels, truth):
    return np.mean([(np.array(labels)[truth == c] == c).mean() for c in set(truth)])


def balanced_j(labels, separator, baseline, aversion):
    """From the definition: recall won on the rows the baseline missed, less that lost on others."""
    right = baseline == separator
    either = np.where(right, baseline, labels)
    earn = balanced_accuracy(either, separator) - balanced_accuracy(baseline, separator)
    lose = balanced_accuracy(either, separator) - balanced_accuracy(labels, separator)
    return len(baseline) * (earn - aversion * lose)


@seeded
@given(randoms, st.integers(2, 3), aversions)
def test_the_balanced_program_against_brute_force(random, n_classes, aversion):
    _, baseline, separators = noisy_copies(random, 5, n_classes)
    gain = Gain(baseline, separators, aversion, balanced=True)
    worst = {
        labels: min(balanced_j(labels, own, baseline, aversion) for own in separators.T)
        for labels in product(range(n_classes), repeat=5)
    }
    assert [gain.worst_case(np.array(labels)) for labels in worst] == pytest.approx(
        [*worst.values()]
    )
    safe = safe_labels(gain, np.zeros(5))
    assert -1e-9 <= worst[tuple(safe.labels)] <= max(worst.values()) <= safe.bound + 1e-6


@pytest.mark.parametrize("guarded", [False, True])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_with_the_truth_among_the_separators_balanced_accuracy_never_falls(n_classes, guarded):
    random, gains = np.random.default_rng(n_classes), []
    for aversion in [1, 3] * 30:
        labelings = np.column_stack(noisy_copies(random, 80, 3 * n_classes))
        labelings[labelings >= n_classes] = 0  # so that the others are rare
        truth, baseline, separators = labelings[:, 0], labelings[:, 1], np.delete(labelings, 1, 1)
        gain = Gain(baseline, separators, aversion, balanced=True)
        labels = safe_labels(gain, random.random(80)).labels
        if guarded:
            agreement = (separators == separators[:, -1:]).mean(axis=1)
            labels = guarded_labels(gain, separators[:, -1], agreement, 0)
        gains.append(balanced_accuracy(labels, truth) - balanced_accuracy(baseline, truth))
    assert min(gains) >= 0
    assert np.mean(gains) > 0.1


@seeded
@given(randoms, st.integers(2, 3), aversions, st.booleans())
def test_the_guard_takes_the_most_rows_that_keep_j_positive(random, n_classes, aversion, even):
    best, baseline, separators = noisy_copies(random, 30, n_classes)
    gain, lead = Gain(baseline, separators, aversion, even), random.random(30) * (best != baseline)
    choices = [np.where(lead >= least, best, baseline) for least in np.sort(lead[lead > 0.2])]
    expected = next((own for own in choices if gain.worst_case(own) > 1e-6), baseline)
    np.testing.assert_array_equal(guarded_labels(gain, best, lead, 0.2), expected)


def test_one_separator_equal_to_the_baseline_cancels_every_change():
    baseline = np.array([0, 0, 0, 1])
    separators = np.column_stack([[1, 1, 1, 1], baseline])
    assert safe_labels(Gain(baseline, separators[:, :1], 3), np.zeros(4)).labels.tolist() == [
        1,
        1,
        1,
        1,
    ]
    assert safe_labels(Gain(baseline, separators, 3), np.zeros(4)).labels.tolist() == [0, 0, 0, 1]


def test_of_rows_that_are_alike_the_least_confident_change():
    # The second separator objects to the last four rows, and its J allows only some of them.
    separators = np.array([[1, 1]] * 2 + [[1, 0]] * 4 + [[0, 1]] * 1)
    separators = np.column_stack([separators, [1, 1, 1, 1, 1, 1, 0]])
    separators = np.vstack([separators, [[2, 1, 2]] * 4])
    baseline = np.zeros(11, dtype=int)
    confidence = np.array([9, 9, 4, 1, 3, 2, 9, 9, 9, 9, 9.0])
    changed = safe_labels(Gain(baseline, separators, 1), confidence).labels[2:6] == 1
    assert 0 < changed.sum() < 4
    assert confidence[2:6][changed].max() < confidence[2:6][~changed].min()
