"""The public API and the command line are promised for ever, so a change must be deliberate.

After adding to them, run this file to write the listing again.
"""

import dataclasses
import inspect
from pathlib import Path

import click

import chiasm
from chiasm._cli import main

LISTING = Path(__file__).with_name("interface.txt")


def signature(function):
    """Without the annotations, which callers do not depend on and Python's versions spell apart."""
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([p.replace(annotation=p.empty) for p in parameters])


def members(name, cls):
    """Its fields in order, and then its methods and properties."""
    is_data = dataclasses.is_dataclass(cls)
    fields = [field.name for field in dataclasses.fields(cls)] if is_data else []
    fields = [field for field in fields or getattr(cls, "_fields", ()) if field[0] != "_"]
    yield f"class {name}" + (f": {', '.join(fields)}" if fields else "")
    own = {
        key for base in cls.__mro__ if base.__module__.startswith("chiasm") for key in vars(base)
    }
    for key in sorted(own - {*fields}):
        if key[0] != "_" or key in ("__bool__", "__iter__", "__len__"):
            member = getattr(cls, key)
            is_method = inspect.isfunction(member) or inspect.ismethod(member)
            yield f"{name}.{key}{signature(member) if is_method else ''}"


def python_api():
    for name in sorted(chiasm.__all__):
        value = getattr(chiasm, name)
        if inspect.isclass(value):
            yield from members(f"chiasm.{name}", value)
        else:
            yield f"chiasm.{name}{signature(value) if inspect.isfunction(value) else ''}"


def spelled(parameter):
    if isinstance(parameter, click.Argument):
        name = parameter.name.upper() + ("..." if parameter.nargs < 0 else "")
        return name if parameter.required else f"[{name}]"
    flags = "/".join([*parameter.opts, *parameter.secondary_opts])
    value = "|".join(getattr(parameter.type, "choices", ["VALUE"]))
    values = "" if parameter.is_flag else f" {value}" * parameter.nargs
    return flags + values + "..." * parameter.multiple + " (required)" * parameter.required


def command_line():
    context = click.Context(main)
    for name in sorted(main.list_commands(context)):
        parameters = main.get_command(context, name).params
        arguments = [spelled(p) for p in parameters if isinstance(p, click.Argument)]
        yield " ".join(["chiasm", name, *arguments])
        yield from sorted(
            f"chiasm {name} {spelled(p)}" for p in parameters if isinstance(p, click.Option)
        )


def test_the_interface_is_as_listed():
    assert [*python_api(), *command_line()] == LISTING.read_text("utf-8").splitlines(), __doc__


if __name__ == "__main__":
    LISTING.write_text("".join(f"{line}\n" for line in (*python_api(), *command_line())), "utf-8")
