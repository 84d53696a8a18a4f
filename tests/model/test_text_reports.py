"""What a model that reads text says and draws."""

import matplotlib.pyplot as plt
import pytest
from model_cases import notes

from s4vm_formula import s4vm


def test_the_printed_model_says_which_columns_are_text():
    model = s4vm("kind ~ text(note) + a", notes())
    for shown in model, model.summary():
        assert "Text:\n note:  read as text, with 10 words\n\n" in str(shown)
    assert "Text" not in str(s4vm("kind ~ a", notes()).summary())


def test_a_text_is_plotted_on_its_principal_components():
    plt.switch_backend("agg")
    ax = s4vm("kind ~ text(note)", notes()).plot(grid=20)
    assert ax.get_xlabel().startswith("principal component 1")
    assert "Component 1 gives most weight to text(note)." in ax.get_title("left")
    plt.close("all")
    with pytest.raises(ValueError, match="'note' holds text"):
        s4vm("kind ~ text(note) + a + b", notes()).plot("a ~ b")
