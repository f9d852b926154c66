"""What a model can estimate, and how it is judged: one module for each."""
