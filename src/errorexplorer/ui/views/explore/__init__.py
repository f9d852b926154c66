"""The views of the first screen and of the lower panel."""
