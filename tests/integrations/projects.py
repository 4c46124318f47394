"""Real projects, made of the recipes in docs/apps.md and run in processes of their own."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
RECIPES = dict(re.findall(r"(?ms)^```py\n# (\S+\.py)\n(.*?)^```", (ROOT / "docs/apps.md").read_text("utf-8")))


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def run(folder, *arguments, **variables):
    """Run Python in the project, and return all that it prints."""
    variables |= {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])}
    ran = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout + ran.stderr
