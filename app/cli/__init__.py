"""The `unbundle` command."""
