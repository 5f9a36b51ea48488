"""Scanned pages: cleaning, finding lines, and OCR."""
