"""Why the error is where it is: drivers, contrasts, importance and the training set."""
