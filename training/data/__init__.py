"""Labelled files to training rows."""
