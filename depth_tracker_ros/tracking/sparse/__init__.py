"""The default method: a learned measurement, and identity as a probability."""
