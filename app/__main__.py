"""`python -m app` is the `unbundle` command."""

from app.cli.main import main

main()
