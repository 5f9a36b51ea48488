"""Print runs: one form filled in for many recipients, and single documents that only look like that."""
