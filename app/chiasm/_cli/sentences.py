"""Sentences given as arguments."""

import click


def sentence(argument: str) -> str:
    """Python hands over bytes that it cannot decode as lone surrogates."""
    try:
        argument.encode()
    except UnicodeEncodeError:
        raise click.BadParameter(
            f"{argument!r} is not UTF-8. Set the terminal's encoding."
        ) from None
    return argument
