"""The wheel holds every file of the package, under `kamp` alone, and runs outside the checkout."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_wheel(tmp_path):
    folders = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]
    source, site = tmp_path / "source", tmp_path / "site"
    expected = set()
    for package, folder in folders.items():
        copy = shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
        expected |= {Path(*package.split("."), f.relative_to(copy)) for f in copy.rglob("*") if f.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)

    assert {path.name.split("-")[0] for path in site.iterdir()} == {"kamp", "bin"}
    assert {path.relative_to(site) for path in (site / "kamp").rglob("*") if path.is_file()} == expected
    command = [sys.executable, "-m", "kamp", "check", "G(a -> F b)", "aab"]
    environment = os.environ | {"PYTHONPATH": str(site)}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "accept  aab\n")
