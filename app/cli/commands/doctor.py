"""`unbundle doctor`."""

from typer import Exit


def doctor() -> None:
    """Load the model, compute on the device, try the stores and OCR, and say what to fix."""
    import uvloop

    from app.cli.doctor import diagnose

    if not uvloop.run(diagnose()):
        raise Exit(1)
