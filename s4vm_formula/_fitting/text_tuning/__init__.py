"""Tuning a sentence model on the labels, so that it corrects the committee's scores.

A tuned model has memorized its labels, and its vectors would fool any judge. So it gives a text
only a column of scores for each class, and a labeled text gets those of a model that did not see
it, as in scikit-learn's `TargetEncoder`. Start at `learning.py`.
"""
