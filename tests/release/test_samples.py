"""Every version of every saved format has a sample, and each sample opens."""

import importlib
import json
import shutil
from pathlib import Path

import pytest
from study_support import SAMPLES

import mallows
from mallows.base.stored import StoredFormat

SOURCE = Path(mallows.__file__).parent
HEADS = {
    path.name: json.loads(path.read_text().partition("\n")[0])
    for path in sorted(SAMPLES.glob("[!.]*"))
    if not path.name.startswith("release-")
}
# The file of links opens in test_routes.py.
OPENERS = {
    "mallows-model": mallows.load,
    "mallows-distance-model": mallows.load,
    "mallows-ratings": mallows.load,
    "mallows-monitor": mallows.Monitor.load,
    "mallows-study": lambda path: mallows.Study(path).result(),
}


def formats():
    for path in SOURCE.rglob("*.py"):
        if "= StoredFormat(" in path.read_text(encoding="utf-8"):
            module = importlib.import_module(".".join(["mallows", *path.relative_to(SOURCE).with_suffix("").parts]))
            yield from (value for value in vars(module).values() if isinstance(value, StoredFormat))


def test_each_version_of_each_format_has_a_sample():
    versions = {(one.name, version) for one in formats() for version in range(1, one.version + 1)}
    assert versions == {(head["format"], head["version"]) for head in HEADS.values()}
    assert {name for name, _ in versions} == {*OPENERS, "mallows-links"}


@pytest.mark.parametrize("name", [name for name, head in HEADS.items() if head["format"] in OPENERS])
def test_the_sample_opens_and_is_left_as_it_was(name, tmp_path):
    OPENERS[HEADS[name]["format"]](shutil.copy(SAMPLES / name, tmp_path))
    assert (tmp_path / name).read_bytes() == (SAMPLES / name).read_bytes()
