"""What every plot shares: its axes, its painting and its gestures."""
