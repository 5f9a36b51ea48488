"""Training, teaching and measuring the field finder."""
