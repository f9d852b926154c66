"""Plain sentences about where the model fails: a claim, its evidence, and a next step."""
