import json
from pathlib import Path

import pytest

TOPICS = ["rocket orbit launch", "printer paper jam", "refund window policy", "garden rose soil"]


@pytest.fixture
def corpus(tmp_path: Path) -> Path:
    filler = "one two three four five six seven eight nine"
    lines = [json.dumps({"id": f"d{n}", "text": f"{TOPICS[n % 4]} {filler} word{n}"}) for n in range(40)]
    path = tmp_path / "tiny.jsonl"
    path.write_text("\n".join(lines))
    return path


@pytest.fixture
def queries(tmp_path: Path) -> Path:
    path = tmp_path / "queries.txt"
    path.write_text("rocket orbit\nPaper jam!\nrefund zebra\n")
    return path
