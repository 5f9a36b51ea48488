"""Frozen MiniLM: texts to vectors."""
