"""The estimator for scikit-learn's pipelines, and its splitter."""
