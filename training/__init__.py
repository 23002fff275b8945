"""Training of the default tracker on synthetic depth."""
