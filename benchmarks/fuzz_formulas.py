"""Write formulas with `text()` and `guess()` at random, and see that reading them ends cleanly.

A formula that is accepted must give a finite matrix, and one in four is also saved and must give
that matrix again. No input causes a fit. Run it on Linux with
`python -m benchmarks.fuzz_formulas [inputs] [first seed]`.
"""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from s4vm_formula._model.files.archive import read_archive, write_archive
from s4vm_formula._model.files.saved_design import read_design, write_design
from s4vm_formula._tables.training import read_training

from .fuzzing import Input, run

TABLE = pd.DataFrame(
    {
        "y": ["u", "v", "u", "v", None, None],
        "body": ["red fox", "a hen", "red hen", "a fox", "fox", None],
        "a b": pd.Series(["É é", "中文 😀", "\0 \ud800", "中文", "", "e\u0301 😀"], dtype=object),
        "text": ["x", "x", "z", "z", "NA", "x"],
        "mixed": [1, "1", 2.5, True, "b", None],
        "blank": [None] * 6,
        "n": [1.0, 2, 3, 4, 5, 7],
        "f": pd.Categorical(list("pqpqpq")),
        "when": pd.date_range("2024-01-01", periods=6),
        "llm": ["U", "v.", None, "no idea", "u", "v"],
        "lists": [[1.0, row] for row in range(6)],
    }
)
NARROW = TABLE[["y", "body", "n"]]  # for `.`, which odd columns would always have refused

COLUMNS = ["body", "body", "`a b`", 'Q("a b")', *TABLE.columns.drop("a b"), "absent", "."]
ODD_ARGUMENTS = [
    *["", "1", "NA", "NULL", "TRUE", '"body"', "''", "``", "c(body)", "[body]", "x=body", "(body)"],
    *[
        "body, n",
        "body,",
        "body, model='m'",
        "-body",
        "body + n",
        "body:n",
        "*body",
        "...",
        "body[1]",
    ],
]
WRAPPERS = [
    *[
        "guess(%s)",
        "text(%s)",
        "I(%s)",
        "{%s}",
        "(%s)",
        "-%s",
        "log(%s)",
        "C(%s)",
        "factor(%s)",
        "Q(%s)",
    ],
    *["scale(%s)", "poly(%s, 2)", "bs(%s, df=4)", "is.na(%s)", "ifelse(n > 2, %s, 0)", "c(%s)"],
    *[
        "offset(%s)",
        "np.log(%s)",
        "(%s)^2",
        "(%s + n)**2",
        "bs(n, knots=%s)",
        "I(%s == 'a')",
        "`%s`",
    ],
]
SPELLINGS = ["Text", "text ", "np.text", "s4vm::text", "base::text", "`text`", "texts", "\uff54ext"]
SPELLINGS += ["Guess", "guesses", "s4vm::guess"]
OPERATORS = ["+", "+", "+", "-", "*", ":", "/", "%in%", "|", "^", "~", ","]
PIECES = [
    *"ny.10+-*/:^()[]{}`'\"%,=!~|\\# \n\0é\u0308\ud800",
    "text(",
    "guess(",
    "text",
    "body",
    "%in%",
    "Q(",
]


def text_term(draw: random.Random) -> str:
    function = draw.choice(["text", "text", "guess"] if draw.random() < 0.9 else SPELLINGS)
    columns = COLUMNS + ["llm"] * 20 * (function == "guess")
    term = f"{function}({draw.choice(columns if draw.random() < 0.75 else ODD_ARGUMENTS)})"
    while draw.random() < 0.35:
        term = draw.choice(WRAPPERS) % term
    return term


def terms(draw: random.Random) -> str:
    parts = [text_term(draw), *["guess(llm)"] * (draw.random() < 0.2)]
    for _ in range(draw.choice([0, 1, 1, 2, 3])):
        column = draw.choice([*COLUMNS, "0", "1"])
        parts.append(draw.choice([text_term(draw), column, draw.choice(WRAPPERS) % column]))
    draw.shuffle(parts)
    return "".join(f"{part} {draw.choice(OPERATORS)} " for part in parts[1:]) + parts[0]


def well_formed(draw: random.Random) -> str:
    return f"y ~ {terms(draw)}"


def other_response(draw: random.Random) -> str:
    return f"{draw.choice(['', text_term(draw), draw.choice(COLUMNS)])} ~ {terms(draw)}"


def mistyped(draw: random.Random) -> str:
    formula = well_formed(draw)
    for _ in range(draw.choice([1, 1, 2, 4])):
        at = draw.randrange(len(formula) + 1)
        formula = formula[:at] + draw.choice(["", *PIECES]) + formula[at + draw.randint(0, 2) :]
    return formula


def noise(draw: random.Random) -> str:
    pieces = [*draw.choices(PIECES, k=draw.randint(0, 8)), text_term(draw)]
    return "y ~ " + "".join(draw.sample(pieces, len(pieces)))


def huge(draw: random.Random) -> str:
    """Deeply nested, or with very many terms."""
    n, term = draw.choice([30, 30, 300, 3000, 100_000]), text_term(draw)
    before, after = draw.choice(WRAPPERS).split("%s")
    repeated = f"{term} {draw.choice(OPERATORS)} " * n + "n"
    return "y ~ " + draw.choice([before * n + term + after * n, repeated, f"(. + {term})^{n}"])


# A kind of input: its share of 100, and what writes it.
KINDS = {
    "well formed": (42, well_formed),
    "other response": (8, other_response),
    "mistyped": (35, mistyped),
    "noise": (14.7, noise),
    "huge": (0.3, huge),
}


def read(formula: str, table: pd.DataFrame, arguments: dict, path: Path | None) -> str:
    training = read_training(formula, table, **arguments)
    x = training.rows.x
    if path:
        write_archive(write_design(training.design), path)
        design = read_design(read_archive(path))
        if design.sentence_model:
            design.sentence_model.replace_with(arguments["text_model"])
        if not np.allclose(design.encode(table.iloc[training.positions]).x, x):
            return "FOUND another matrix from the saved design"
    return "read" if np.isfinite(x).all() else "FOUND a matrix that is not finite"


def inputs(seeds: range, folder: Path) -> Iterator[Input]:
    for draw in map(random.Random, seeds):
        (kind,) = draw.choices(list(KINDS), [share for share, _ in KINDS.values()])
        formula = KINDS[kind][1](draw)
        table = draw.choice([TABLE, NARROW]) if "." in formula else TABLE
        arguments = {"na_action": draw.choice(["omit", "impute"])}
        if draw.random() < 0.15:
            arguments["text_model"] = lambda texts: [[len(text), 1] for text in texts]
        path = folder / "design" if draw.random() < 0.25 else None
        yield kind, formula, partial(read, formula, table, arguments, path)


if __name__ == "__main__":
    run(inputs, refusals=(ValueError, TypeError))
