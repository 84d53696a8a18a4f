"""The R blocks of the manual and the examples for R and rpy2 run, and exit with status 0."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INSTALLS = re.compile(r"^.*(install\.packages|install_s4vm)\(.*$", re.MULTILINE)
R_PAGES = [
    page.relative_to(ROOT).as_posix()
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    if "```r\n" in page.read_text(encoding="utf-8")
]
PRINTS = {
    "README.md": "Number of Support Vectors",
    "docs/guide.md": "round-3.xlsx: 20 answered.*By an audit of 150 random rows",
    "docs/guesses.md": r"guess\(rule\) has a class for",
    "docs/r.md": "Number of Support Vectors",
    "docs/r-frameworks.md": "log_forest(.*By an audit of 50 random rows){2}",  # tidymodels, mlr3
}


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    assert found
    return "\n".join(found)


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.usefixtures("with_r_package")
@pytest.mark.parametrize("page", R_PAGES)
def test_r_blocks_run(rscript, page):
    shutil.copytree(ROOT / "examples", "examples")
    code = INSTALLS.sub("", blocks(page, "r"))
    Path("page.R").write_text(f"options(warn = 2)\nset.seed(1)\n{code}")
    assert re.search(PRINTS[page], output_of(rscript, "page.R"), re.DOTALL)


@pytest.mark.usefixtures("with_r_package")
def test_r_example_runs(rscript):
    assert "over 10 draws" in output_of(rscript, ROOT / "examples" / "glass.R")


@pytest.mark.usefixtures("with_rpy2")
def test_python_blocks_of_the_rpy2_page_run():
    output_of(sys.executable, "-c", blocks("docs/rpy2.md", "python"))


@pytest.mark.usefixtures("with_rpy2")
def test_a_process_that_used_register_exits_cleanly():
    assert "agree on 100%" in output_of(sys.executable, ROOT / "examples" / "rpy2_bridge.py")
