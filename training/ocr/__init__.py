"""Teach the quick recogniser from the full one."""
