"""The S4VM on bare arrays. `steps.py` has its five steps."""
