import io
import json
import signal
import sys
from dataclasses import dataclass

import pytest
from hypothesis import settings

from mallows import InputError
from mallows.cli.app import main

pytest.register_assert_rewrite("chunk_support", "picture_support", "release_support", "study_support")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# A shell starts a background job with Ctrl-C ignored, and the tests that send it would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not strict JSON")

        return json.loads(self.out, parse_constant=refuse)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command line in this process: ``cli("fit", path, "--json", stdin=b"...")``."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        if not isinstance(cause := ending.value.__cause__, InputError | MemoryError | OSError | None):
            # The command line turns a fault into exit code 2, which must not pass for a refusal here.
            raise cause
        return Run(ending.value.code or 0, *capsys.readouterr())

    return run
