"""What all commands share: help, the version, completion, and how options are read."""

from importlib.metadata import version

import click
import pytest
from click.shell_completion import ShellComplete

from chiasm._cli import main


def test_the_version_is_the_packages(run):
    assert run("--version").stdout.split()[-1] == version("chiasm")


def test_a_command_has_the_short_flag_for_help(run):
    assert run("tree", "-h").stdout == run("tree", "--help").stdout


def test_every_summary_fits_a_narrow_terminal_and_every_option_is_explained():
    context = click.Context(main, terminal_width=78)
    assert "...\n" not in main.get_help(context).partition("Commands:")[2]
    for name in main.list_commands(context):
        for option in main.get_command(context, name).params:
            if isinstance(option, click.Option) and not option.hidden:
                assert option.help and not option.help.startswith("["), (name, option.name)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("tra", ["train", "translate"]),
        ("translate --form", ["--format"]),
        ("train --preset f", ["fast"]),
        ("translate ", ["file"]),
        ("translate -m ", ["file"]),
        ("train a ", ["file"]),
        ("train a b --dev ", ["file"]),
        ("evaluate a b ", ["file"]),
        ("info ", ["file"]),
        ("translate --goal ", []),
        ("lookup ", []),
    ],
)
def test_the_shell_completes_commands_options_and_files(typed, offered):
    *words, last = typed.split(" ")
    found = ShellComplete(main, {}, "chiasm", "_CHIASM_COMPLETE").get_completions(words, last)
    assert [item.value if item.type == "plain" else item.type for item in found] == offered


@pytest.mark.parametrize(
    ("call", "option"),
    [
        ("tree -m a --model=b", "--model"),
        ("translate --pop-limit 1 -m a --pop-limit 2", "--pop-limit"),
        ("translate --grammar g --glue --no-glue", "--glue"),
        ("train a b -o c --no-tune --tune", "--tune"),
        ("lm a -ob --output c", "--output"),
        ("tokenize -o - -o a", "--output"),
        ("train a b --dev c --dev d e -o f", "--dev"),
    ],
)
def test_an_option_cannot_have_two_values(call, option, run):
    assert f"{option} is given twice" in run(*call.split(), status=2).stderr


def test_an_option_may_be_repeated_with_one_value(run):
    assert run("tokenize", "--lang", "en", "--lang=en", input="Hi!").stdout == "Hi !\n"
    assert run("lm", "--order", "2", "--order", "02", "-o-", "-o-", input="a").stdout


def test_a_number_out_of_range_is_refused(run):
    assert "1<=x<=1024" in run("align", "a", "b", "--threads", 0, status=2).stderr


@pytest.mark.parametrize(
    "call", ["evaluate a b --html --baseline c", "translate -o -m a", "train a b -o --no-tune"]
)
def test_an_option_is_not_taken_for_the_value_of_another(call, run):
    assert "needs a value" in run(*call.split(), status=2).stderr
