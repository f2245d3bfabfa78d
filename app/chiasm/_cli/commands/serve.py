from functools import partial
from typing import Any

import click

from chiasm._api.translator import Translator
from chiasm._cli import options, system
from chiasm._server import HOST, MAX_REQUESTS, PORT, serving


@click.command()
@partial(system.options, repeats=True)
@system.glossary
@options.encoding
@click.option(
    "--host",
    metavar="ADDRESS",
    default=HOST,
    show_default=True,
    help="Without --api-key, whoever can reach the address can read the training text.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=PORT,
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
@click.option(
    "--api-key",
    metavar="KEY",
    envvar="CHIASM_API_KEY",
    show_envvar=True,
    help="Answer only requests that give this key.",
)
@click.option(
    "--max-requests",
    type=click.IntRange(1),
    metavar="N",
    default=MAX_REQUESTS,
    show_default=True,
    help="Requests in progress, past which the answer is 429.",
)
@click.option("--editable", is_flag=True, help="Let the inspector change the model, and undo that.")
def serve(translators: list[Translator], encoding: str, **rest: Any) -> None:
    """Inspect translations in a browser, and answer other tools.

    The server speaks LibreTranslate's protocol, with a model for each pair of languages.
    """
    serving.serve(translators, **rest)
