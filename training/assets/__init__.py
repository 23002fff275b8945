"""Builds the bodies, heads and captured motion that training draws, from public sources."""
