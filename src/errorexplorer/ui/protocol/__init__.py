"""The messages between the kernel and the browser."""
