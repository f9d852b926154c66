"""The views of the Model tab."""
