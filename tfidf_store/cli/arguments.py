"""Putting arguments in the order that the parser needs, so that people can type them in theirs."""

import glob
import os
import platform
import re
from typing import Any

from typer.core import TyperOption

from tfidf_store.cli.help import Command


def command_first(arguments: list[str]) -> list[str]:
    """Move a `--db` or `--collection` that stands before the command's name to just after it."""
    end = 0
    while end < len(arguments) and arguments[end].partition("=")[0] in ("--db", "--collection"):
        end += 1 if "=" in arguments[end] else 2
    return [*arguments[end : end + 1], *arguments[:end], *arguments[end + 1 :]]


def with_wildcards_expanded(paths: list[str]) -> list[str]:
    """Do what Windows's shells leave to each program. A pattern that matches nothing stays as it is."""
    if platform.system() != "Windows":
        return paths
    expanded: list[str] = []
    for path in paths:
        pattern = os.path.expanduser(path).replace("[", "[[]")  # On Windows, brackets are no wildcards.
        expanded += sorted(glob.glob(pattern, recursive=True)) or [path]
    return expanded


class QueryCommand(Command):
    """A command for which `-dogs` is a word of the query. `--dogs` and `-d` are still unknown options."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        known = [param for param in self.get_params(ctx) if isinstance(param, TyperOption)]
        take_a_value = {name for option in known if not option.is_flag for name in option.opts}
        short = [name for option in known for name in option.opts if len(name) == 2]
        flags = "".join(name[1] for name in short if name not in take_a_value)
        # Flags may be run together, and may end in an option that takes a value: -l0, -ln 5, -n5.
        endings = "".join(rf"|{name[1]}\d*" for name in short if name in take_a_value)
        options: list[str] = []
        words: list[str] = []
        remaining = iter(args)
        for argument in remaining:
            if argument == "--":
                words += remaining
            elif argument.startswith("--") or re.fullmatch(rf"-(?=.)[{flags}]*(?:{endings})", argument):
                options.append(argument)
                if (argument if argument.startswith("--") else f"-{argument[-1]}") in take_a_value:
                    if (value := next(remaining, None)) is None:
                        return super().parse_args(ctx, options)  # It reports the missing value.
                    options.append(value)
            elif re.fullmatch("-[A-Za-z]", argument) and not ctx.resilient_parsing:
                hint = "case is always ignored" if argument == "-i" else "to exclude a word, put it after --"
                ctx.fail(f"No such option: {argument}; {hint}")
            else:
                words.append(argument)
        return super().parse_args(ctx, [*options, "--", *words])
