"""The committee: several classifiers, averaged by how well each predicts left-out labels.

Read `committee.py` first. It fits the experts that `experts.py` lists, adds the paper's search
(`search.py`, or with many classes `ridge_search.py`), and weighs them all (`members.py`) on the
labels (`labeled.py`). An expert is a ridge regression (`ridge.py`) in a kernel (`kernels.py`) on a
view of the rows (`views.py`, `columns.py`, `graph.py`, `metric.py`).
`selection.py` and `coverage.py` choose the columns to look at, and `embeddings.py` has the experts
for texts and vectors. `calibration.py` and `scoring.py` turn the fitted committee into labels and
probabilities, `imitation.py` into a predictor for new rows, and `asking.py` into rows to label.
"""
