"""`unbundle serve` and `unbundle worker`."""

from typing import Annotated

from typer import Option

from app.cli.commands.watch import parse_watches

_WATCH_HELP = "Also watch a folder: the arguments of `unbundle watch`, in quotes. Repeat it for each folder."
Watches = Annotated[list[str] | None, Option(help=_WATCH_HELP, metavar="'INBOX OUTBOX ...'")]


def serve(
    host: Annotated[str | None, Option(help="Anything but 127.0.0.1, the default, needs UNBUNDLE_API_KEY.")] = None,
    port: Annotated[int | None, Option(help="8000 by default; 0 takes any free one.", min=0, max=65535)] = None,
    watch: Watches = None,
) -> None:
    """Start the HTTP service, which also runs jobs."""
    import uvloop

    from app.api import server
    from app.settings import load_settings

    settings = load_settings(host=host, port=port)
    uvloop.run(server.serve(settings, parse_watches(watch or [settings.watch])))


def worker(
    metrics_port: Annotated[int | None, Option(help="Give Prometheus figures here, with no key.", min=1)] = None,
    metrics_host: Annotated[str, Option(help="The address for --metrics-port.")] = "127.0.0.1",
    watch: Watches = None,
) -> None:
    """Run the jobs in UNBUNDLE_DATABASE_URL, beside any number of other workers."""
    import uvloop
    from prometheus_client import start_http_server

    from app.service.lifecycle import work
    from app.settings import load_settings

    settings = load_settings(run_jobs=True)
    if metrics_port:
        start_http_server(metrics_port, metrics_host)
    uvloop.run(work(settings, parse_watches(watch or [settings.watch])))
