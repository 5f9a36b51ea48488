"""The libraries that open, draw and write PDFs, and that run networks."""
