"""What a running service does with bundles, examples and jobs."""
