"""Messages carry their fixes as data, and R has words for each kind."""

import pickle
from pathlib import Path

from s4vm_formula._base.messages import PYTHON_WORDING, Fix, Message
from s4vm_formula._r.wire import encode

R_CODE = Path(__file__).parents[1] / "r-bridge" / "R"


def test_r_words_every_kind_of_fix_itself(r):
    fixes = [Fix(kind, "n_a") for kind in PYTHON_WORDING]
    message = Message("`class_prior` 'my_column' ", Fix("value", [1.5, 2]), Fix("value", True))
    worded = r(
        "for (file in dir(folder, full.names = TRUE)) source(file)\ndecode(as.raw(sent))",
        folder=str(R_CODE),
        sent=list(encode({"message": message} | {fix.kind: Message(fix) for fix in fixes})),
    )
    assert worded.pop("message") == "`class.prior` 'my_column' c(1.5, 2)TRUE"
    assert worded["missing_marker"] == "read.csv(..., na.strings = 'n_a')"
    assert [fix.kind for fix in fixes if worded[fix.kind] == str(fix)] == ["as_text"]


def test_a_message_keeps_its_parts_on_the_way_from_another_process():
    error = ValueError(Message("use ", Fix("as_factor")))
    assert pickle.loads(pickle.dumps(error)).args[0].parts == ("use ", Fix("as_factor"))
