"""Every example runs, and shows what it promises."""

import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
PROMISES = {
    "glass.py": ("By an audit of 100", []),
    "grid_search.py": ("best parameters", ["tuning.png"]),
    "guesses.py": ("The gain over the guesses is +", []),
    "two_moons.py": ("median", ["moons.png"]),
    "labeling_loop.py": ("By an audit of 200", ["digits.csv"]),
    "tickets.py": ("By an audit of 200", []),
    "text.py": ("12 labels", []),
    "vignette_glass.py": ("kappa", []),
    "vignette_ozone.py": ("eps-regression", []),
}
NEED_R = {"rpy2_bridge.py"}  # run by the bridge's own tests


@pytest.mark.parametrize("name", sorted({path.name for path in EXAMPLES.glob("*.py")} - NEED_R))
def test_example_runs(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    plt.close("all")

    text, files = PROMISES[name]
    assert text in capsys.readouterr().out
    assert [path.name for path in tmp_path.iterdir()] == files
