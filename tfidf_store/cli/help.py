"""Commands with help in plain sections. Typer's own shows Python's types, such as `<list[str]>`."""

from collections import defaultdict
from typing import Any

from typer.core import TyperCommand, TyperGroup, TyperOption

from tfidf_store import InvalidInputError

_LAST_SECTION = "Options"


class Command(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        """The library names a number that is out of bounds without backticks. Add them for an option."""
        try:
            return super().invoke(ctx)
        except InvalidInputError as error:
            name, _, bounds = str(error).partition(" must be ")
            if name in ctx.params:
                raise InvalidInputError(f"`{name}=` must be {bounds}") from error
            raise

    def format_help(self, ctx: Any, formatter: Any) -> None:
        usage = [_usage(each) for each in self.params if not isinstance(each, TyperOption)]
        formatter.write_usage(ctx.command_path, " ".join(["[OPTIONS]", *usage]))
        _write_sections(self, ctx, formatter, defaultdict(list))


class Program(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write_usage(ctx.command_path, "COMMAND [OPTIONS]")
        sections = defaultdict(list)
        for name, command in self.commands.items():
            sections[getattr(command, "rich_help_panel", "")].append((name, command.get_short_help_str(200)))
        _write_sections(self, ctx, formatter, sections)


def _write_sections(command: Any, ctx: Any, formatter: Any, sections: dict[str, list[Any]]) -> None:
    formatter.write_paragraph()
    formatter.write_text(command.help)
    for each in command.get_params(ctx):
        if isinstance(each, TyperOption):
            sections[each.rich_help_panel or _LAST_SECTION].append(_described(each))
        else:
            sections["Arguments"].append((each.metavar, each.help))
    for title in sorted(sections, key=_LAST_SECTION.__eq__):
        with formatter.section(title):
            formatter.write_dl(sections[title])


def _usage(argument: Any) -> str:
    name = argument.metavar + ("" if argument.nargs == 1 else "...")
    return str(name if argument.required else f"[{name}]")


def _described(option: TyperOption) -> tuple[str, str]:
    names = ", ".join([*sorted(option.opts, key=len), *option.secondary_opts])
    default = f" Default: {option.default}." if option.default and not option.is_flag else ""
    return f"{names} {option.metavar or ''}".rstrip(), f"{option.help}{default}"
