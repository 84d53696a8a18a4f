"""One seed gives the same scores, advice and importance from Python and from R."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris

from s4vm_formula import first_labels, s4vm, tune_control, tune_s4vm
from s4vm_formula.rbridge import from_r, to_r

SETTINGS = {"weights": "w", "groups": "id", "metric": "balanced_accuracy", "random_state": 3}
IN_R = "weights = 'w', groups = 'id', metric = 'balanced_accuracy', random.state = 3"


@pytest.fixture
def rows(embedded):
    random, row = np.random.default_rng(0), np.arange(120)
    frame = pd.DataFrame(random.normal(size=(120, 2)).round(3), row + 1, ["a", "b"])
    frame["a"] += 2 * (row % 5 == 0)
    frame = frame.assign(soil=random.choice(["clay", "loam", "sand"], 120), id=row // 2, w=row % 7)
    frame["y"] = pd.Series(np.where(row % 5, "no", "yes"), row + 1).where(row < 50)
    frame.to_csv("rows.csv", index=False)
    embedded("rows <- read.csv('rows.csv')")
    return frame


def assert_same(embedded, code, expected):
    names = list(embedded(f"table <- {code}; rownames(table)"))
    assert names == list(map(str, expected.index))
    for name, cells in expected.items():
        cells = cells + 1 if name == "row" else cells
        column = f"table[['{name.replace('_', '.')}']]"
        if cells.dtype.kind in "fib":
            np.testing.assert_allclose(np.array(embedded(f"{column} + 0")), cells, atol=1e-6)
        else:
            assert list(embedded(f"paste({column})")) == list(cells)


def test_reports_and_advice(embedded, rows):
    model = s4vm("y ~ .", rows, cross=3, probability=True, **SETTINGS)
    embedded(f"own <- s4vm(y ~ ., rows, cross = 3, probability = TRUE, {IN_R})", sent=to_r(model))
    for name in ("own", "sent"):
        held = model.out_of_fold
        assert_same(embedded, f"{name}$out.of.fold", held.assign(fold=held["fold"] + 1))
        weights = model.search_kernel.to_frame()
        assert_same(embedded, f"data.frame(weight = {name}$search.kernel)", weights)
        assert_same(embedded, f"next.labels({name}, rows, weights = 'w')", model.next_labels())
        doubted = model.suspect_labels()
        assert_same(embedded, f"suspect.labels({name}, rows, weights = 'w')", doubted)
        assert_same(embedded, f"importance({name}, rows)$table", model.importance(rows).table)
        assert_same(embedded, f"label.table({name}, rows, weights = 'w')", model.label_table())
        drawn = f"audit.rows({name}, rows, 60, weights = 'w', random.state = 2)"
        assert_same(embedded, drawn, checked := model.audit_rows(60, random_state=2))
        audit = model.audit(checked.assign(label=np.where(checked["row"] % 5, "no", "yes")))
        answers = f"transform({drawn}, label = ifelse(row %% 5 == 1, 'yes', 'no'))"
        embedded(f"result <- audit({name}, rows, {answers}, weights = 'w')")
        assert embedded("result$report")[0] == str(audit)
        assert_same(embedded, "result$shares", audit.shares)
        flags = audit.accept(0.6).reindex(rows.index, fill_value=False)
        assert_same(embedded, "data.frame(accept = accept(result, 0.6))", flags.to_frame())
    first = first_labels("y ~ a + b + soil", rows, random_state=1)
    assert_same(embedded, "first.labels(y ~ a + b + soil, rows, random.state = 1)", first)


@pytest.mark.parametrize("kernel", ["radial", "linear"])
@pytest.mark.parametrize("weights", [None, "balanced"])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_plain_r_gives_the_committees_probabilities(embedded, kernel, weights, container):
    x, truth = load_iris(return_X_y=True)
    x[:, 0] += 1e6
    x[x < 1] = 0
    y = np.where(np.isin(np.arange(150), [1, 2, 51, 52, 53, 54, 101, 102]), truth, np.nan)[::-1]
    settings = {"kernel": kernel, "class_weights": weights, "probability": True}
    model = s4vm(container(x[::-1]), y, gamma=0.2, random_state=0, **settings)
    np.savetxt("x.txt", x)
    code = "c(predict(sent, unname(as.matrix(read.table('x.txt'))), type = 'prob'))"
    expected, sent = model.predict_proba(x).to_numpy(), to_r(model)
    np.testing.assert_allclose(embedded(code, sent=sent), expected.T.ravel(), atol=1e-6)
    np.testing.assert_allclose(from_r(sent).predict_proba(x), expected, atol=1e-9)


@pytest.mark.parametrize("measure", ["auc", "f1"])
def test_tuning_by_groups(embedded, rows, measure):
    control = tune_control(cross=3, error_fun=measure)
    table = tune_s4vm("y ~ .", rows, cost=[1, 10], tunecontrol=control, **SETTINGS).performances
    code = f"""tune.s4vm(y ~ ., data = rows, cost = c(1, 10), {IN_R},
        tunecontrol = tune.control(cross = 3, error.fun = '{measure}'))$performances"""
    assert_same(embedded, code, table.set_axis([1, 2]))
