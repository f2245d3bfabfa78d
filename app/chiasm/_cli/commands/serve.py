import click

from chiasm import _server
from chiasm._api.translator import Translator
from chiasm._cli import system


@click.command()
@system.options
@click.option(
    "--host",
    metavar="ADDRESS",
    default=_server.HOST,
    show_default=True,
    help="There is no login: whoever can reach the address can read the training text.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=_server.PORT,
    show_default=True,
    help="0 for any free one.",
)
@click.option(
    "--allow-host",
    "allow_hosts",
    metavar="NAME",
    multiple=True,
    help="Another name by which clients may address the server.",
)
def serve(translator: Translator, host: str, port: int, allow_hosts: tuple[str, ...]) -> None:
    """Inspect translations in a browser, and answer an HTTP API."""
    _server.serve(translator, host=host, port=port, allow_hosts=allow_hosts)
