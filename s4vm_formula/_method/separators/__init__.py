"""Step 2: the candidate separators of the unlabeled rows.

Equations, algorithms and their lines are those of Li and Zhou, "Towards Making Unlabeled Data
Never Hurt" (ICML 2011). `known` always holds the classes of the sampled labels.
"""
