"""Pictures of what the tracker sees: the overlay, the view from above, and videos."""
