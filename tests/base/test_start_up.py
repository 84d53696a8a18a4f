"""What importing the package loads, and numba in states that people leave it in."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from s4vm_formula import s4vm
from s4vm_formula._base.compiled import _announce
from s4vm_formula.datasets import hide_labels, load_glass

SUM = """
from s4vm_formula._base.compiled import compiled

@compiled
def add(a, b):
    return a + b
"""


def run(code, **environment):
    environment = os.environ | environment
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().split()


def test_a_formula_is_fitted_without_the_jit_and_without_matplotlib():
    code = """if True:
        import sys, s4vm_formula, s4vm_formula.rbridge
        assert "rpy2" not in sys.modules, "importing never starts R"
        s4vm_formula.s4vm([[0], [1]], [0, 1])
        assert "formulaic" not in sys.modules, "only a formula needs it"
        table = {"y": ["low", None, None, "high"], "a": [0, 1, 8, 9]}
        model = s4vm_formula.s4vm("y ~ .", table, n_starts=2)
        print(*model.transduction, "matplotlib" in sys.modules)
    """
    assert run(code, NUMBA_DISABLE_JIT="1") == ["low", "high", "False"]


def test_a_saved_model_predicts_without_the_libraries_that_are_slow_to_import(tmp_path):
    model = s4vm("Type ~ .", hide_labels(load_glass(), "Type", keep=40, random_state=0))
    model.save(path := tmp_path / "model.s4vm")
    code = f"""if True:
        import sys, s4vm_formula.datasets
        print(*s4vm_formula.load({str(path)!r}).predict(s4vm_formula.datasets.load_glass()))
        assert not {{"sklearn", "numba", "scipy.stats"}} & set(sys.modules)
    """
    assert run(code) == list(map(str, model.predict(load_glass())))


@pytest.fixture
def compile_afresh(tmp_path):
    """Each call gives a new function, which knows of earlier ones only through the cache."""
    (source := tmp_path / "sum.py").write_text(SUM)

    def define():
        namespace = {"__name__": __name__}
        exec(compile(SUM, source, "exec"), namespace)
        return namespace["add"]

    return define


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_corrupt_cache_is_replaced(suffix, compile_afresh):
    first = compile_afresh()
    first(1, 2)
    (file,) = Path(first.stats.cache_path).glob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:40])
    for expected_hits in 0, 1:
        add = compile_afresh()
        assert (add(1, 2), len(add.stats.cache_hits)) == (3, expected_hits)


def test_a_process_says_so_once_if_it_has_to_compile(compile_afresh, capfd):
    for expected in 1, 0:
        _announce.cache_clear()  # as in a new process
        add = compile_afresh()
        assert (add(1, 2), add(1.0, 2.0)) == (3, 3)
        assert capfd.readouterr().err.count("Compiling the solver") == expected


def test_a_full_disk_costs_only_the_cache(compile_afresh, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    add = compile_afresh()
    monkeypatch.setattr(os, "replace", fill_the_disk)
    assert add(1, 2) == 3
    assert not list(Path(add.stats.cache_path).glob("*.nbi"))
