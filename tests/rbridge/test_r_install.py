"""The R package carries the Python source, and declares the same needs as pyproject.toml."""

import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LINK = Path("r-bridge", "inst", "python", "s4vm_formula")


def python_files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.py")}


def install(rscript, package, library):
    library.mkdir()
    quick = ["--no-docs", "--no-byte-compile", "--no-test-load"]
    command = [Path(rscript).with_name("R"), "CMD", "INSTALL", *quick, "-l", library, package]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@pytest.fixture
def clone(tmp_path):
    for name in ("r-bridge", "s4vm_formula"):
        skipped = shutil.ignore_patterns("__pycache__", "tests")
        shutil.copytree(ROOT / name, tmp_path / "clone" / name, symlinks=True, ignore=skipped)
    return tmp_path / "clone"


def write_link_as_git_does_on_windows(clone):
    target = (clone / LINK).readlink()
    (clone / LINK).unlink()
    (clone / LINK).write_text(str(target))


def test_r_declares_the_needs_of_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    carried = ROOT / LINK.parent
    assert (carried / "requirements.txt").read_text().split() == project["dependencies"]
    text = project["optional-dependencies"]["text"]
    assert (carried / "requirements-text.txt").read_text().split() == text
    source = (ROOT / "r-bridge" / "R" / "python-source.R").read_text()
    assert f'python_versions <- "{project["requires-python"]}"' in source


@pytest.mark.parametrize("has_links", [True, False])
def test_the_installed_package_keeps_the_source_when_the_clone_is_gone(
    rscript, clone, tmp_path, has_links
):
    if not has_links:
        write_link_as_git_does_on_windows(clone)
    done = install(rscript, clone / "r-bridge", tmp_path / "library")
    assert done.returncode == 0, done.stdout
    shutil.rmtree(clone)
    installed = tmp_path / "library" / "s4vm" / "python" / "s4vm_formula"
    assert python_files(installed) == python_files(ROOT / "s4vm_formula")


@pytest.mark.parametrize("has_links", [True, False])
def test_the_package_is_not_installed_without_the_source(rscript, clone, tmp_path, has_links):
    if not has_links:
        write_link_as_git_does_on_windows(clone)
    shutil.rmtree(clone / "s4vm_formula")
    done = install(rscript, clone / "r-bridge", tmp_path / "library")
    assert done.returncode != 0
    assert "lacks its Python source" in done.stdout
