"""`serve`: the daemon."""

import asyncio

import structlog

from domainproof.cli.options import command_group
from domainproof.cli.session import run
from domainproof.context import Context
from domainproof.daemon import systemd
from domainproof.daemon.process import on_stop_signal, raise_open_file_limit
from domainproof.daemon.service import background_work
from domainproof.version import __version__

app = command_group()
log = structlog.get_logger()


@app.command()
def serve() -> None:
    """Poll pending domains and re-check verified ones, until SIGTERM or Ctrl-C."""
    raise_open_file_limit()
    run(_serve, is_daemon=True)


async def _serve(ctx: Context) -> None:
    stop = asyncio.Event()
    with on_stop_signal(stop.set):
        async with background_work(ctx):
            log.info("started", version=__version__, data_dir=str(ctx.settings.data_dir))
            systemd.notify("READY=1")
            await stop.wait()
            systemd.notify("STOPPING=1")
    log.info("stopped")
