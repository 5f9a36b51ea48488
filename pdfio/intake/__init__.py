"""Checks on an upload, and its conversion to a PDF that can be split."""
