"""Out-of-fold errors: the folds, and the record that they give."""
