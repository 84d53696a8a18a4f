"""With `predictor="committee"`, the picture shows the committee's answers."""

import matplotlib.pyplot as plt
import numpy as np

from s4vm_formula import s4vm


def test_the_plain_svm_is_dashed_and_its_support_vectors_are_not_marked():
    x = np.random.default_rng(0).normal(size=(300, 2))
    y = np.where(np.arange(300) < 60, np.where(x[:, 0] * x[:, 1] > 0, "same", "mixed"), None)
    model = s4vm(x, y, gamma=50, predictor="committee", random_state=0)
    plt.switch_backend("agg")
    legends = [
        {entry.get_text() for entry in shown.plot(grid=30).get_legend().get_texts()}
        for shown in (model, model.baseline)
    ]
    plt.close("all")
    assert legends[0] - legends[1] == {"S4VM", "plain SVM", "changed"}
    assert legends[1] - legends[0] == {"support vector"}
