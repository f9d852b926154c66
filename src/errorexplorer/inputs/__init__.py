"""The door: whatever the user brings becomes one checked, immutable Record."""
