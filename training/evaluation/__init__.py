"""Measuring a model on labelled bundles."""
