import json
from typing import NamedTuple

import pytest

from undula.cli.app import main


class Outcome(NamedTuple):
    status: int
    output: str
    errors: str

    def json(self):
        assert self.status == 0, self.errors
        return json.loads(self.output)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run `undula ARGUMENTS` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run
