"""Putting arguments in the order that the parser needs, so that people can type them in theirs."""

import glob
import os
import platform
import re
from typing import Any

from typer.core import TyperCommand, TyperOption


def command_first(arguments: list[str]) -> list[str]:
    """Move a `--db` that stands before the command's name to just after it."""
    end = 0
    while end < len(arguments) and arguments[end].partition("=")[0] == "--db":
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


class QueryCommand(TyperCommand):
    """A command for which `-dogs` is a word of the query. `--dogs` is still an unknown option."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        known = [param for param in self.get_params(ctx) if isinstance(param, TyperOption)]
        take_a_value = {name for option in known if not option.is_flag for name in option.opts}
        letters = "".join(name[1] for option in known for name in option.opts if len(name) == 2)
        options: list[str] = []
        words: list[str] = []
        remaining = iter(args)
        for argument in remaining:
            if argument == "--":
                words += remaining
            elif argument.startswith("--") or re.fullmatch(rf"-[{letters}]+\d*", argument):
                options.append(argument)
                if (argument if argument.startswith("--") else f"-{argument[-1]}") in take_a_value:
                    if (value := next(remaining, None)) is None:
                        return super().parse_args(ctx, options)  # It reports the missing value.
                    options.append(value)
            else:
                words.append(argument)
        return super().parse_args(ctx, [*options, "--", *words])
