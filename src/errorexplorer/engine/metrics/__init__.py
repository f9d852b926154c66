"""Figures for a whole set of rows, such as MAE, AUC and the confusion matrix."""
