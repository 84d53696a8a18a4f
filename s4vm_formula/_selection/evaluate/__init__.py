"""`evaluate`: the S4VM against the plain SVM, on labels that are hidden again and again."""
