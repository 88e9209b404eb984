"""A game read from a git revision."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

import sim
from sim.game.versions.differences import other_version

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it makes symbolic links, and filters with tr")


def git(line):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
    subprocess.run(["git", *identity, *shlex.split(line)], check=True, capture_output=True)


def commit_and_edit():
    git("-C work add -A")
    git("-C work commit -qm first")
    Path("work/g/parts/rock.toml").write_text("[items.rock]\nweight = 2")


def at_head(path, revision="HEAD"):
    return other_version(revision, sim.load(path))


def weight(path):
    assert sim.load(path).data.items["rock"].weight == 2
    return at_head(path).data.items["rock"].weight


@pytest.fixture(autouse=True)
def _repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("work/g/parts").mkdir(parents=True)
    Path("work/g/game.toml").write_text('include = ["parts/*.toml"]')
    Path("work/g/parts/rock.toml").write_text("[items.rock]\nweight = 1")
    git("init -q work")


def test_links_to_the_game_and_within_it(tmp_path):
    Path("work/other").mkdir()
    Path("work/other/game.toml").symlink_to("../g/game.toml")
    Path("work/other/parts").symlink_to(tmp_path / "work/g/parts")
    commit_and_edit()
    Path("folder").symlink_to("work/g")
    Path("renamed.toml").symlink_to("work/g/game.toml")
    Path("parts").symlink_to("work/g/parts")
    assert [weight(path) for path in ("work/other", "folder", "renamed.toml")] == [1, 1, 1]


def test_a_link_out_of_the_repository_is_named():
    Path("rope.toml").write_text("[items.rope]\nweight = 5")
    Path("work/g/parts/rope.toml").symlink_to("../../../rope.toml")
    Path("work/rope.toml").symlink_to("../rope.toml")
    commit_and_edit()
    assert "rope" in (then := at_head("work/g")).data.items
    assert then.notes[0].startswith("HEAD:g/parts/rope.toml leads out of the repository")
    with pytest.raises(sim.InputError, match="is a link out of the repository"):
        at_head("work/rope.toml")


@pytest.mark.parametrize("place", [".git", "{}/work/.git", "{}/unrelated/.git", "nowhere"])
def test_git_dir_as_a_hook_sets_it(place, tmp_path, monkeypatch):
    commit_and_edit()
    git("init -q unrelated")
    monkeypatch.chdir("work")
    monkeypatch.setenv("GIT_DIR", place.format(tmp_path))
    assert weight("g") == 1


def test_a_repository_that_only_git_dir_knows(monkeypatch):
    commit_and_edit()
    Path("work/.git").rename("store")
    with pytest.raises(sim.InputError, match="not in a git repository"):
        at_head("work/g")
    monkeypatch.setenv("GIT_DIR", "store")
    monkeypatch.setenv("GIT_WORK_TREE", "work")
    assert weight("work/g") == 1


@pytest.mark.parametrize("required", ["true", "false"])
def test_filters_are_applied_and_blamed_when_they_fail(required):
    Path("work/.gitattributes").write_text("rock.toml filter=secret\nunused.toml filter=broken\n")
    Path("work/unused.toml").write_text("x")
    for way in ("clean", "smudge"):
        git(f"-C work config filter.secret.{way} 'tr a-z n-za-m'")
    git(f"-C work config filter.secret.required {required}")
    git("-C work config filter.broken.smudge false")
    commit_and_edit()
    assert weight("work/g") == 1
    git("-C work config filter.secret.smudge false")
    with pytest.raises(sim.InputError, match=r"(?s)could not read g/parts/rock\.toml.*filter 'false' failed"):
        at_head("work/g")


def test_other_causes_are_named(monkeypatch):
    commit_and_edit()
    git("-C work commit -qam second")
    git(f"clone -q --depth 1 {shlex.quote(Path('work').absolute().as_uri())} shallow")
    with pytest.raises(sim.InputError, match="--unshallow"):
        at_head("shallow/g", "HEAD~1")
    Path("work/new.toml").write_text("name = 'New'")
    with pytest.raises(sim.InputError, match=r"it has no new\.toml"):
        at_head("work/new.toml")
    Path("work/.git/config").write_text("[broken")
    with pytest.raises(sim.InputError, match="bad config line"):
        at_head("work/g")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(sim.InputError, match="Install git"):
        at_head("shallow/g")
