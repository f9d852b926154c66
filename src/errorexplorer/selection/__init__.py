"""One selection for every view: clauses joined by "and"."""
