"""Real text for measuring, from Debian's packages. Needs apt-get (after `apt-get update`) and dpkg-deb."""

import subprocess
import sys
import tempfile
from pathlib import Path

CACHE = Path.home() / ".cache/tfidf-corpora"


def unpack(package: str, folder: Path = CACHE) -> Path:
    """Return the `usr` of a package, which is downloaded into the folder once. Nothing is installed."""
    if not (folder / package).exists():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            done = subprocess.run(
                ["apt-get", "download", package], cwd=scratch, capture_output=True, text=True
            )
            if done.returncode:
                sys.exit(f"{package} could not be downloaded: {done.stderr.strip()}")
            root = Path(scratch, "root")
            subprocess.run(["dpkg-deb", "-x", next(Path(scratch).glob("*.deb")), root], check=True)
            root.rename(folder / package)
    return folder / package / "usr"
