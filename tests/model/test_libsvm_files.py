"""`write_svm`, read back by libsvm's own svm-predict."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from model_cases import improved_model, iris, moons
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from s4vm_formula import s4vm


@pytest.fixture
def svm_predict(tmp_path, monkeypatch):
    """`svm_predict(model, x)` is libsvm's output for the unscaled rows `x`, as lines."""
    beside_r = Path(os.environ.get("S4VM_RSCRIPT", "")).absolute().parent
    program = shutil.which("svm-predict") or shutil.which("svm-predict", path=beside_r)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs libsvm's svm-predict on PATH")
    monkeypatch.chdir(tmp_path)

    def run(model, x, *flags):
        model.write_svm()
        center, scale = np.loadtxt("Rdata.scale").T if model.scaled.any() else (0, 1)
        rows = (np.asarray(x, dtype=float) - center) / scale
        dump_svmlight_file(rows, np.zeros(len(rows)), "rows", zero_based=False)
        subprocess.run([program, "-q", *flags, "rows", "Rdata.svm", "answers"], check=True)
        return Path("answers").read_text().splitlines()

    return run


def as_levels(model, lines):
    return [model.levels[int(line) - 1] for line in lines]


@pytest.mark.parametrize("kernel", ["linear", "polynomial", "radial", "sigmoid"])
@pytest.mark.parametrize("type", ["C", "nu-c"])
def test_classes(svm_predict, kernel, type):
    table = iris()[::-1]
    settings = {"coef0": 0.3, "degree": 2, "scale": [True, False, True, True]}
    model = s4vm("kind ~ .", table, kernel=kernel, type=type, **settings)
    assert as_levels(model, svm_predict(model, table.iloc[:, :4])) == model.predict(table).tolist()


def test_a_model_shaped_by_unlabeled_rows(svm_predict):
    model, x = improved_model(), moons()[0][["a", "b"]]
    assert as_levels(model, svm_predict(model, x)) == model.predict(x).tolist()


def test_a_sparse_model(svm_predict):
    x = np.where(np.arange(600).reshape(150, 4) % 3, iris().iloc[:, :4], 0)
    model = s4vm(sparse.csr_array(x), iris()["kind"])
    assert as_levels(model, svm_predict(model, x)) == model.predict(x).tolist()
    assert not Path("Rdata.scale").exists()


def test_probabilities(svm_predict):
    table = iris()[::-1]
    model = s4vm("kind ~ .", table, probability=True, random_state=0)
    header, *lines = svm_predict(model, table.iloc[:, :4], "-b", "1")
    expected = model.predict_proba(table)[as_levels(model, header.split()[1:])]
    np.testing.assert_allclose(np.loadtxt(lines)[:, 1:], expected, atol=0.005)


@pytest.mark.parametrize("type", ["eps", "nu-r"])
def test_regression(svm_predict, type):
    table = iris()
    model = s4vm("sl ~ pl + pw", table, type=type, probability=True, random_state=0)
    scaled = np.loadtxt(svm_predict(model, table[["pl", "pw"]], "-b", "1"))
    center, scale = np.loadtxt("Rdata.yscale")
    np.testing.assert_allclose(scaled * scale + center, model.predict(table), rtol=1e-5)


def test_one_classification(svm_predict):
    x = iris().iloc[:, :4]
    model = s4vm(x)
    assert [line == "1" for line in svm_predict(model, x + 0.1)] == model.predict(x + 0.1).tolist()
