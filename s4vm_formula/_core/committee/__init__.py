"""The committee: several classifiers, averaged by how well each predicts left-out labels.

Read `committee.py` first. It fits the experts that `experts.py` lists, adds the paper's search
(`search.py`), and weighs them all (`members.py`). An expert is a ridge regression (`ridge.py`) in
a kernel (`kernels.py`) on a view of the rows (`views.py`, `columns.py`, `graph.py`, `metric.py`).
`calibration.py` and `scoring.py` turn the fitted committee into labels and probabilities, and
`asking.py` into the rows to label next.
"""
