"""Results as pictures: each chart is described once, whatever shows it."""
