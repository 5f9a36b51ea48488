"""What one page says and how it is set, worked out where the page is read."""
