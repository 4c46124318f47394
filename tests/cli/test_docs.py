"""docs/cli.md names every command and option, and its examples print what it says."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
import typer

from tfidf_store.cli.app import build_app

PAGE = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"(?ms)^### `([\w-]+)(.*?)(?=^##|\Z)", PAGE))
SHARED = dict(re.findall(r"(?ms)^### (\w[\w ]+)$(.*?)(?=^##|\Z)", PAGE))
COMMANDS = typer.main.get_command(build_app()).commands


def options_of(command):
    return {name for param in command.params for name in param.opts + param.secondary_opts if name[0] == "-"}


def test_the_commands_are_those_documented():
    assert set(SECTIONS) == set(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_documented(name):
    shared = [text for title, text in SHARED.items() if f"[{title.lower()}]" in SECTIONS[name]]
    documented = set(re.findall(r"`(--?[\w-]+)", " ".join([SECTIONS[name], *shared]))) | {"--json"}
    of_store = set() if name == "match" else {"--db", "--collection"}
    assert options_of(COMMANDS[name]) - (documented - {"--collection"}) == of_store


def test_only_commands_without_data_lack_json():
    lacking = {name for name, command in COMMANDS.items() if "--json" not in options_of(command)}
    changing = {"init", "optimize", "reindex", "backup", "set-metadata", "clear", "drop-collection"}
    assert lacking == changing | {"embed", "unfollow", "serve", "mcp"}


def run_stage(cli, stage, piped):
    """Return what one stage of a pipeline prints. Ours run in this process, which is far quicker."""
    if not stage.startswith("tfidf-store"):
        return subprocess.run(
            stage, shell=True, check=True, input=piped, capture_output=True, text=True
        ).stdout
    result = cli(*shlex.split(stage)[1:], stdin=piped.encode())
    assert result.code == 0, result.err
    return result.out
