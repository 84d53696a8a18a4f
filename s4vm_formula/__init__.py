"""Safe semi-supervised support vector machines with the interface of e1071."""
