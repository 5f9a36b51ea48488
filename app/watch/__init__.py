"""Watched folders, for `unbundle watch` and for the service."""
