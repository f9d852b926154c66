"""Helpers that know nothing of models: text, arrays, threads and cached results."""
