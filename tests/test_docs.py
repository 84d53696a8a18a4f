"""The manual's Python blocks run, and its links lead somewhere."""

import doctest
import re
import runpy
import shutil
from collections import Counter
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import s4vm_formula
from s4vm_formula import datasets

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
NEED_R = {"rpy2.md"}  # run by the bridge's own tests

FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]+))?\)")


def read(page):
    return page.read_text(encoding="utf-8")


def python_blocks(page):
    """Each is padded with empty lines, so that a traceback gives the page's own line number."""
    text = read(page)
    return [
        "\n" * text.count("\n", 0, block.start(2)) + block[2]
        for block in FENCE.finditer(text)
        if block[1] == "python"
    ]


def anchors(page):
    """As GitHub makes them: a repeat gets a number."""
    headings = re.findall(r"^#+ (.*)$", FENCE.sub("", read(page)), re.MULTILINE)
    names = Counter(re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings)
    return {*names, *(f"{name}-{repeat}" for name, n in names.items() for repeat in range(1, n))}


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page.name not in NEED_R and python_blocks(page)],
    ids=lambda page: page.name,
)
def test_python_blocks_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    namespace = {"__name__": "__main__"}
    for block in python_blocks(page):
        exec(compile(block, str(page), "exec"), namespace)
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_block_escapes_the_tests(page):
    """R's blocks run in rbridge/test_r_manual.py, and `py` ones in text/test_sentence_models.py."""
    languages = [block[1] for block in FENCE.finditer(read(page))]
    assert read(page).count("```") == 2 * len(languages)
    assert set(languages) <= {"python", "r", "sh", "text", *["py"] * (page.name == "text.md")}


@pytest.mark.parametrize(
    "public",
    [
        getattr(module, name)
        for module in (s4vm_formula, datasets)
        for name in module.__all__
        if name != "PAPER" and not name.endswith("Warning")
    ],
    ids=lambda public: public.__name__,
)
def test_each_public_docstring_has_an_example_that_runs(public, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, *others = doctest.DocTestFinder().find(public)
    assert first.examples
    assert not any(doctest.DocTestRunner().run(test).failed for test in (first, *others))


def test_relative_links_resolve():
    links = [
        (page.name, page.parent / (path or page.name), anchor)
        for page in PAGES
        for path, anchor in LINK.findall(FENCE.sub("", read(page)))
    ]
    broken = [
        (source, target.name, anchor)
        for source, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert links
    assert not broken


def test_the_reference_says_what_the_docstrings_do():
    maker = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    assert read(maker["PAGE"]) == maker["page"](), "Run `make reference`."
