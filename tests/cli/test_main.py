import subprocess
import sys

from kamp.cli.commands import COMMANDS


def test_help_lists_every_command_and_loads_none():
    code = "import sys; from kamp.cli.main import run; run(['--help']); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=True)
    assert all(f"\n  {name} " in done.stdout for name in COMMANDS)
    heavy = ("torch", "z3", "rich", "kamp.cli.commands.")
    assert [module for module in done.stderr.split() if module.startswith(heavy)] == []
