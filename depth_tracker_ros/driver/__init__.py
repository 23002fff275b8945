"""A head's orientation from depth, and what it says of a driver's attention."""
