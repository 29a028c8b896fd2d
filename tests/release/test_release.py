"""Nothing that was released goes away or changes its value. The frozen side is in tests/samples/release-*.jsonl."""

import json
from functools import cache

import pytest
import release_support as today
from release_cases import HELD_VALUES
from study_support import SAMPLES, no_sync  # noqa: F401

# Released results that were wrong: (release, part, name) -> the paths whose values may differ, and the reason.
# The keys under such a path must stay all the same.
CORRECTED = {
    # Averaging over the plausible centres rejected a true null hypothesis up to four times too often.
    ("release-1", "results", "bias_test against an unsure fit"): {"value.pvalue", "value.log_pvalue", "value.allowed"},
    # It named the two groups with the most extreme averages, which no test had compared, and gave no sizes.
    # The others said that an item "comes first" without a shown win, took a mean for a typical ranking, and called
    # the consensus "a fair summary" of any data.
    # And it called the groups of a mixture clusters, where one population with normal utilities fits as well.
    ("release-1", "printed", "report"): {
        "findings.clusters",
        "findings.groups",
        "findings.consensus",
        "findings.agreement",
        "findings.model",
    },
}

FROZEN = [
    (path.stem, *json.loads(line))
    for path in sorted(SAMPLES.glob("release-*.jsonl"))
    for line in path.read_text().splitlines()
]
names, continuation = cache(today.names), cache(today.continuation)


def frozen(part):
    """A case for each line of this part, in every release that has it."""
    cases = [
        pytest.param(release, name, value, id=f"{release}: {name}")
        for release, kind, name, value in FROZEN
        if kind == part
    ]
    return pytest.mark.parametrize(("release", "name", "released"), cases)


def free_paths(release, part, name, released):
    """Where a case's values may differ from the released ones."""
    paths = set(CORRECTED.get((release, part, name), ()))
    if (part, name) in HELD_VALUES:
        start, fields = ("value.", released["value"]) if part == "results" else ("", released)
        assert HELD_VALUES[part, name] <= set(fields)
        paths |= {start + field for field in fields if field not in HELD_VALUES[part, name]}
    if (part, name) == ("printed", "report") and release != "release-1":
        paths.add("findings")
    return paths


def losses(old, new, corrected=(), path="", is_free=False):
    """Where `new` lacks a key of `old` or holds another value. It may have more keys, and a method more arguments.

    The values under a path in `corrected` may differ, and "…" stands for any value.
    """
    is_free = is_free or path in corrected
    if isinstance(old, dict):
        new = new if isinstance(new, dict) else {}
        for key, inner in old.items():
            where = f"{path}.{key}".lstrip(".")
            if key not in new:
                yield f"{where} is gone"
            elif key.endswith("()"):
                yield from (f"{where} lost {name}" for name in inner if name not in new[key])
            else:
                yield from losses(inner, new[key], corrected, where, is_free)
    elif isinstance(old, list) and isinstance(new, list) and (is_free or len(old) == len(new)):
        for before, after in zip(old, new, strict=False):
            yield from losses(before, after, corrected, path, is_free)
    elif (
        not is_free
        and old != "…"
        and new != (pytest.approx(old, rel=1e-6, abs=1e-12) if isinstance(old, float) else old)
    ):
        yield f"{path} was {old!r}, and is {new!r}"


def test_losses_are_noticed():
    old = {"a": [{"b": 1.0}], "c": 2, "f()": ["x"]}
    assert list(losses(old, {"a": [{"b": 1.0, "new": 0}], "c": 2, "f()": ["x", "y"]})) == []
    assert list(losses(old, {"a": [{"b": 1.1}], "f()": []})) == ["a.b was 1.0, and is 1.1", "c is gone", "f() lost x"]
    assert list(losses(old, {"a": [{}], "c": 3, "f()": ["x"]}, {"a", "c"})) == ["a.b is gone"]
    assert list(losses({"a": "…", "b": "…"}, {"a": [1]})) == ["b is gone"]
    assert list(losses({"a": {"b": 1}}, {"a": 2}, {"a"})) == ["a.b is gone"]


@frozen("names")
def test_a_released_call_still_binds_as_it_did(release, name, released):
    assert name in names()
    if released is None:
        return
    now = {argument: (at, kind, default) for at, (argument, kind, default) in enumerate(names()[name])}
    for at, (argument, kind, default) in enumerate(released):
        place, kind_now, default_now = now.pop(argument)
        assert kind_now == kind or (kind, kind_now) == ("KEYWORD_ONLY", "POSITIONAL_OR_KEYWORD")
        assert place == at or not kind.startswith("POSITIONAL")
        assert default_now == default or "_empty" in default
    assert [argument for argument, (_, kind, default) in now.items() if "_empty" in default and "VAR" not in kind] == []


@frozen("flags")
def test_a_released_command_keeps_its_flags(release, name, released):
    assert set(released) - set(today.flags()[name]) == set()


@frozen("switches")
def test_a_released_flag_without_a_value_takes_none_and_no_other_loses_its_own(release, name, released):
    (flags,) = (value for *line, value in FROZEN if line == [release, "flags", name])
    assert [flag for flag in today.switches()[name] if flag in flags] == released


@frozen("doubts")
def test_a_released_kind_of_doubt_keeps_its_name(release, name, released):
    assert set(released) - set(today.doubt_kinds()) == set()


@frozen("results")
def test_a_released_result_keeps_its_fields_and_its_seeded_values(release, name, released):
    assert list(losses(released, today.result(name), free_paths(release, "results", name, released))) == []


@frozen("printed")
def test_released_json_keeps_its_keys_and_its_seeded_values(release, name, released):
    assert list(losses(released, today.printed(name), free_paths(release, "printed", name, released))) == []


@frozen("endings")
def test_a_released_command_keeps_its_exit_code_and_the_columns_that_it_writes(release, name, released):
    assert list(losses(released, today.ending(name))) == []


@frozen("studies")
def test_a_released_journal_goes_on_with_the_same_questions(release, name, released):
    assert continuation(released["journal"]) == released["then"]
    # A new journal may be of a later version.
    assert list(losses(released, today.opening(name) | {"then": released["then"]}, {"journal"})) == []


@frozen("routes")
def test_a_released_route_keeps_its_keys(release, name, released):
    pytest.importorskip("starlette")
    pytest.importorskip("uvicorn")
    from release_routes import replies

    assert list(losses(released, replies(name))) == []


def test_each_release_is_frozen_whole():
    first = {"names", "flags", "results", "printed", "studies"}
    later = first | {"switches", "doubts", "endings", "routes"}
    assert (SAMPLES / "release-1.jsonl").exists()
    for path in SAMPLES.glob("release-*.jsonl"):
        parts = {part for release, part, *_ in FROZEN if release == path.stem}
        assert parts >= (first if path.stem == "release-1" else later), path.name
