"""Durable jobs, run by DBOS."""
