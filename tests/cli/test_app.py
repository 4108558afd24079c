import os
import subprocess
import sys

import pytest

from undula.cli.app import _COMMANDS


def test_help_imports_nothing_slow():
    script = "import sys; from undula.cli.app import main; main(['--help']); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert b"anomalies" in output
    assert not {b"numpy", b"numba", b"sklearn"} & set(output.split())


@pytest.mark.parametrize("name", _COMMANDS)
def test_each_command_has_help(command, name):
    outcome = command(name, "--help")
    assert not outcome.status and f"undula {name}" in outcome.output


def test_a_label_that_the_terminal_cannot_encode_is_escaped(tmp_path):
    rows = [f"a,{time},{time % 3},\u65e5\u672c" for time in range(5)]
    rows += [f"b,{time},{time % 2},rest" for time in range(5)]
    (tmp_path / "long.csv").write_text("\n".join(["id,time,value,label", *rows]), encoding="utf-8")
    finished = subprocess.run(
        [sys.executable, "-m", "undula", "inspect", tmp_path / "long.csv"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert finished.returncode == 0 and rb"\u65e5\u672c" in finished.stdout
