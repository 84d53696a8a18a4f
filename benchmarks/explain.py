"""Whether `explain` names what a label rests on, and how soon: `python -m benchmarks.explain`.

Each model explains 100 new rows. On texts it has about 100 labels, and the falls in probability are
measured here, by deleting each word and calling `predict_proba`. On the made tables, read the count
beside the accuracy: a model that has not found the two columns does rely on others.
"""

import argparse
import re
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from s4vm_formula import DriftWarning, load, s4vm

from . import text_data
from .report import publish

N_EXPLAINED, N_SEEDS = 100, 5
WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+(?:['\u2019][^\W_]+)*|\S")
RULES = {
    "a sum": lambda a, b: a + b > 0,
    "a product": lambda a, b: a * b > 0,
    "a circle": lambda a, b: a**2 + b**2 > 1.39,
}


def timed_explanation(model, rows):
    with threadpool_limits(1):
        start = time.process_time()
        return model.explain(rows), time.process_time() - start


def first_named(why, kind):
    """For each row, or "" if it has no reason of that kind."""
    first = why[why["kind"] == kind].groupby("row")["name"].first()
    return first.reindex(range(N_EXPLAINED), fill_value="")


def deleted(text, word):
    return WORD.sub(lambda found: " " if found[0].lower() == word.lower() else found[0], text)


def falls_by_word(model, row):
    """Of the label's probability, for each distinct word of a table with one row."""
    text = row["text"].item()
    words = list(dict.fromkeys(word.lower() for word in WORD.findall(text)))
    texts = [text, *(deleted(text, word) for word in words)]
    shares = model.predict_proba(row.iloc[[0] * len(texts)].assign(text=texts))
    whole, *others = shares[model.predict(row).item()]
    return whole - pd.Series(others, words)


def measure_texts(name, text_model):
    table = text_data.load(name)
    new = table.sample(N_EXPLAINED, random_state=0)
    table = table.drop(new.index).reset_index(drop=True)
    is_labeled = table.index.isin(text_data.draw_case(table["y"], "more", 0))
    table["y"] = table["y"].where(is_labeled).astype("category")
    model = s4vm("y ~ . + text(text)", table, text_model=text_model)
    why, seconds = timed_explanation(model, new)

    falls = [falls_by_word(model, new.iloc[[row]]) for row in range(N_EXPLAINED)]
    words = first_named(why, "word").str.lower()
    named = np.array([own.get(word, 0) for own, word in zip(falls, words, strict=True)])
    random = np.mean([own.mean() for own in falls])
    return {
        "Set": name,
        "First word": f"{named.mean():.3f}",
        "Random word": f"{random:.3f}",
        "Ratio": f"{named.mean() / random:.1f}",
        "The best word is first": f"{np.mean(named >= [own.max() - 1e-6 for own in falls]):.0%}",
        "CPU seconds": f"{seconds:.2f}",
    }


def measure_table(rule, n_labeled, seed):
    """Of 20 columns, the first two decide the class."""
    table = pd.DataFrame(np.random.default_rng(seed).normal(size=(1600, 20))).add_prefix("x")
    truth = RULES[rule](table["x0"], table["x1"])
    labels = truth.where(truth.index < N_EXPLAINED + n_labeled)
    model = s4vm(table[N_EXPLAINED:], labels[N_EXPLAINED:])
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder) / "model", rows=False)
        small = load(path)
    new = table[:N_EXPLAINED]
    why, seconds = timed_explanation(model, new)
    return {
        "Accuracy": 100 * np.mean(model.predict(new) == truth[:N_EXPLAINED]),
        "One of the two is first": first_named(why, "variable").isin(["x0", "x1"]).sum(),
        "With `rows=False`": first_named(small.explain(new), "variable").isin(["x0", "x1"]).sum(),
        "CPU seconds": seconds,
    }


def measure_tables(rule, n_labeled):
    seeds = pd.DataFrame([measure_table(rule, n_labeled, seed) for seed in range(N_SEEDS)])
    cells = {name: f"{v.mean():.3g} ({v.min():.3g} to {v.max():.3g})" for name, v in seeds.items()}
    return {"Class by": rule, "Labels": n_labeled, **cells}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="*", default=text_data.NAMES)
    parser.add_argument("--rules", nargs="*", default=list(RULES))
    parser.add_argument("--sentence-model", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", DriftWarning)  # copies of one far row look like drift
    text_model = text_data.sentence_vectors if arguments.sentence_model else None
    tables = {
        "explained words": [measure_texts(name, text_model) for name in arguments.sets],
        "explained variables": [measure_tables(r, n) for r in arguments.rules for n in (100, 500)],
    }
    publish("benchmarks.md", tables, write=arguments == parser.parse_args([]))


if __name__ == "__main__":
    main()
