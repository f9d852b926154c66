"""What would make the model better, found by fitting models."""
