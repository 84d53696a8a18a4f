"""The method where rows come with guesses, or classes with descriptions. Read `steps.py` first.

A *panel* (`panel.py`) gathers *opinions* of each row's class (`opinions.py`, `descriptions.py`),
and the labels decide how to *blend* them (`blend.py`). `guard.py` says which guesses change, and
`imitation.py` what new rows get. Here a class is a position in the `Guesses`' `class_codes`.
"""
