"""What a fitted model keeps of its training rows, by which they are recognised with no refit."""
