"""The R blocks of the manual and the examples for R and rpy2 run, and exit with status 0."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INSTALLS = re.compile(r"^.*(install\.packages|install_s4vm)\(.*$", re.MULTILINE)


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    assert found
    return "\n".join(found)


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def output_of_r_blocks(rscript, page):
    Path("page.R").write_text("options(warn = 2)\n" + INSTALLS.sub("", blocks(page, "r")))
    return output_of(rscript, "page.R")


@pytest.mark.usefixtures("with_r_package")
@pytest.mark.parametrize("page", ["README.md", "docs/r.md"])
def test_r_blocks_run(rscript, page):
    assert "Number of Support Vectors" in output_of_r_blocks(rscript, page)


@pytest.mark.usefixtures("with_r_package")
def test_tidymodels_and_mlr3_each_end_in_an_audit(rscript):
    output = output_of_r_blocks(rscript, "docs/r-frameworks.md")
    assert output.partition("log_forest")[2].count("By an audit of 50 random rows") == 2


@pytest.mark.usefixtures("with_r_package")
def test_r_block_of_the_page_on_sheets_runs(rscript):
    assert "audit-1.xlsx: 50 rows out" in output_of_r_blocks(rscript, "docs/sheets.md")


@pytest.mark.usefixtures("with_r_package")
def test_r_example_runs(rscript):
    assert "over 10 draws" in output_of(rscript, ROOT / "examples" / "glass.R")


@pytest.mark.usefixtures("with_rpy2")
def test_python_blocks_of_the_rpy2_page_run():
    output_of(sys.executable, "-c", blocks("docs/rpy2.md", "python"))


@pytest.mark.usefixtures("with_rpy2")
def test_a_process_that_used_register_exits_cleanly():
    assert "agree on 100%" in output_of(sys.executable, ROOT / "examples" / "rpy2_bridge.py")
