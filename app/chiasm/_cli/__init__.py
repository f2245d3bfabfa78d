"""The command line: a thin layer that parses options, prints results and sets the exit status."""

import importlib
import logging
import os
import pkgutil
import sys

import click

from chiasm._cli import commands
from chiasm._cli.parameters import check_arguments, complete_paths
from chiasm.base.errors import InputError, log
from chiasm.base.output import NO_SPACE

# As a shell reports a program that Ctrl-C has ended.
INTERRUPTED = 130

# A tree is as deep as its sentence is long, and JSON nests twice for each level.
_RECURSION_LIMIT = 15_000


class _Failure(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        # Before NumPy loads: chiasm's threads are its own, and idle BLAS threads would only spin.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        module = importlib.import_module(f"{commands.__name__}.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        complete_paths(command)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            check_arguments(command, rest, ctx)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends the run quietly.
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except MemoryError as error:
            raise _Failure("Out of memory. Use fewer --threads or a smaller input.") from error
        except (InputError, OSError) as error:
            raise _Failure(_message(error)) from error


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno in NO_SPACE:
        return (
            f"{error.filename or 'The output'}: cannot be written: {error.strerror}. "
            "Free some space there, and run the command again."
        )
    return str(error)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        label = f"{record.levelname.title()}: " if record.levelno >= logging.WARNING else ""
        return label + record.getMessage()


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Start with `chiasm train SRC TGT -o MODEL`, then `chiasm translate FILE -m MODEL`. "
    "A file may be .gz or .xz, and - is standard input.",
)
@click.version_option(package_name="chiasm")
def main() -> None:
    """Learn a synchronous grammar from parallel text, and translate by parsing with it."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter())
    log.handlers[:] = [handler]
    log.setLevel(logging.INFO)
    sys.setrecursionlimit(_RECURSION_LIMIT)
