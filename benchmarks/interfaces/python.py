"""The races in Python. Each function takes a size and a seed, and yields its races."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import joblib
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from s4vm_formula import S4VMClassifier, first_labels, load, s4vm, tune, tune_control

from ..text_rivals import tf_idf
from . import inputs
from .inputs import Table

FOREST, LOGISTIC, LIBSVM, FITS = "forest", "logistic regression", "libsvm", "fits"


class Race(NamedTuple):
    """With the rival `FITS`, `theirs` is our own fit of the same table."""

    name: str
    table: Table
    ours: Callable[[], object]
    rival: str
    theirs: Callable[[], object]


def forest(x, table: Table) -> RandomForestClassifier:
    return RandomForestClassifier(n_jobs=-1).fit(x[: table.n_labeled], table.y[: table.n_labeled])


def by_forest(table: Table):
    """What a person would do with a frame: code it, fit, and take the probabilities."""
    x = pd.get_dummies(table.x)
    return forest(x, table).predict_proba(x[table.n_labeled :])


def by_logistic(table: Table):
    words = tf_idf()
    x, known = words.fit_transform(table.x["body"]), slice(table.n_labeled)
    model = LogisticRegression(C=30, max_iter=1000).fit(x[known], table.y[known])
    model.predict_proba(x)
    return make_pipeline(words, model)


def matrices(size: str, seed: int) -> Iterator[Race]:
    for name, fit in ("Matrix: fit", s4vm), ("Estimator: fit", S4VMClassifier(n_jobs=-1).fit):
        table = inputs.numbers(size, name, seed)
        x, y = table.x.to_numpy(), table.few.to_numpy()

        def rival(x=x, table=table):
            return forest(x, table).predict(x[table.n_labeled :])

        yield Race(name, table, partial(fit, x, y), FOREST, rival)

    for method in "predict", "predict_proba":
        table = inputs.numbers(size, method, seed)
        x = table.x.to_numpy()
        models = s4vm(x, table.few), forest(x, table)
        ours, theirs = (partial(getattr(model, method), x[::-1] + 1e-3) for model in models)
        yield Race(f"Matrix: `{method}`", table, ours, FOREST, theirs)


def formulas(size: str, seed: int) -> Iterator[Race]:
    table = inputs.mixed(size, "formula", seed)
    fit = partial(s4vm, "y ~ .", table.data)
    name, rival = "Formula: fit and `label_table`", partial(by_forest, table)
    yield Race(name, table, lambda: fit().label_table(), FOREST, rival)
    model, trees = fit(), forest(pd.get_dummies(table.x), table)
    ours, theirs = partial(model.predict, table.x), lambda: trees.predict(pd.get_dummies(table.x))
    yield Race("Formula: `predict`", table, ours, FOREST, theirs)


def guesses(size: str, seed: int) -> Iterator[Race]:
    table = inputs.with_guesses(inputs.mixed(size, "guesses", seed))
    fit = partial(s4vm, "y ~ . + guess(llm)", table.data)
    yield Race("Guesses: fit", table, fit, FOREST, partial(by_forest, table))


def texts(size: str, seed: int) -> Iterator[Race]:
    table = inputs.texts(size, seed)
    fit, rival = partial(s4vm, "y ~ text(body)", table.data), partial(by_logistic, table)
    yield Race("Text: fit and `label_table`", table, lambda: fit().label_table(), LOGISTIC, rival)
    ours, theirs = partial(fit().predict, table.x), partial(rival().predict, table.x["body"])
    yield Race("Text: `predict`", table, ours, LOGISTIC, theirs)


def tuning(size: str, seed: int) -> Iterator[Race]:
    """Four settings in five folds. The winner then labels the rows."""
    table = inputs.numbers(size, "tune", seed)
    ranges, known = {"cost": [0.1, 1, 10, 100]}, slice(table.n_labeled)
    ours = partial(
        tune, s4vm, "y ~ .", table.data, ranges=ranges, tunecontrol=tune_control(cross=5)
    )
    search = GridSearchCV(RandomForestClassifier(), {"min_samples_leaf": [1, 2, 4, 8]}, n_jobs=-1)

    def rival():
        return search.fit(table.x[known], table.y[known]).predict(table.x)

    yield Race("`tune`", table, ours, FOREST, rival)


def advice(size: str, seed: int) -> Iterator[Race]:
    """Each starts from a model that has been asked nothing, less the time to open it."""
    table = inputs.mixed(size, "advice", seed)
    fit = partial(s4vm, "y ~ .", table.data)
    model = fit()
    answers = table.y[model.audit_rows(random_state=0).index]
    model.save("model")

    def fresh():
        return type(model)(model._training, model._fit)

    works = {
        "`first_labels`": partial(first_labels, "~ .", table.x),
        "`summary`": lambda: str(fresh().summary()),
        "`next_labels`": lambda: fresh().next_labels(),
        "`suspect_labels`": lambda: fresh().suspect_labels(),
        "`audit`, printed": lambda: str(fresh().audit(answers)),
        "`explain`, 100 rows": lambda: fresh().explain(table.x[-100:]),
        "`importance`": lambda: fresh().importance(),
        "`save`": partial(model.save, "model"),
        "`load`": partial(load, "model"),
    }
    for name, work in works.items():
        yield Race(name, table, work, FITS, fit)


_OUR_FIT = "from s4vm_formula import s4vm; s4vm('y ~ .', data).transduction"
_FOREST_FIT = """from sklearn.ensemble import RandomForestClassifier
x, known = pd.get_dummies(data.drop(columns='y')), data['y'].notna()
RandomForestClassifier(n_jobs=-1).fit(x[known], data['y'][known]).predict(x[~known])"""
_OUR_PREDICT = "from s4vm_formula import load; load('model').predict(data)"
_FOREST_PREDICT = "import joblib; joblib.load('forest').predict(pd.get_dummies(data.iloc[:, :-1]))"


def new_processes(size: str, seed: int) -> Iterator[Race]:
    table = inputs.mixed(size, "process", seed)
    table.data.to_pickle("table")
    s4vm("y ~ .", table.data).save("model")
    joblib.dump(forest(pd.get_dummies(table.x), table), "forest")

    def script(code: str) -> Callable[[], object]:
        code = f"import pandas as pd\ndata = pd.read_pickle('table')\n{code}"
        return partial(subprocess.run, [sys.executable, "-W", "ignore", "-c", code], check=True)

    yield Race("New process: fit", table, script(_OUR_FIT), FOREST, script(_FOREST_FIT))
    ours, theirs = script(_OUR_PREDICT), script(_FOREST_PREDICT)
    yield Race("New process: `load` and `predict`", table, ours, FOREST, theirs)


def all_labeled(size: str, seed: int) -> Iterator[Race]:
    table = inputs.numbers(size, "labeled", seed)
    known = table.head(5000)._replace(n_labeled=min(len(table.y), 5000))
    fit, svc = (
        partial(s4vm, "y ~ .", known.data),
        make_pipeline(StandardScaler(), SVC(gamma="auto")),
    )
    yield Race("No unlabeled rows: fit", known, fit, LIBSVM, partial(svc.fit, known.x, known.y))
    new = table.x[:20_000]
    ours, theirs = partial(fit().predict, new), partial(svc.fit(known.x, known.y).predict, new)
    yield Race("No unlabeled rows: `predict`", table.head(20_000), ours, LIBSVM, theirs)


GROUPS = matrices, formulas, guesses, texts, tuning, advice, new_processes, all_labeled
