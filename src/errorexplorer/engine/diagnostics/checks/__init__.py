"""Checks of a regression's residuals. An alarm needs both evidence and an effect of size."""
