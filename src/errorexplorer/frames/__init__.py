"""What the browser is told and may ask: frames of bounded size, and gestures."""
