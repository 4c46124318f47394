"""Real text for measuring, from Debian's packages. Needs apt-get (after `apt-get update`) and dpkg-deb."""

import subprocess
import sys
from pathlib import Path


def unpack(package: str, folder: Path) -> Path:
    """Download a package into an empty folder, and return its `usr`. Nothing is installed."""
    download = subprocess.run(["apt-get", "download", package], cwd=folder, capture_output=True, text=True)
    if download.returncode:
        sys.exit(f"{package} could not be downloaded: {download.stderr.strip()}")
    subprocess.run(["dpkg-deb", "-x", next(folder.glob("*.deb")), folder / "root"], check=True)
    return folder / "root/usr"
