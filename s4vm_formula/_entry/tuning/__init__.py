"""Many fits, compared: `tune` compares settings, and `evaluate` the SVM with the S4VM."""
