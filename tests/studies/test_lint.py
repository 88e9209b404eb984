"""`lint` gives every problem once, at its line."""

import random
import re
import shutil
import tomllib

import pytest

import sim
from sim.common.files import CORE, STARTER
from sim.game.loading.toml_lines import line_of

# A line that has a problem says which, after its #.
FILES = {
    "game.toml": """include = ["*.toml"]
[rules]
to_hit = "roll"  # not one of the choices
climb_feet = "strenght"  # Did you mean 'strength'
[constants]
dice = 1.5  # whole number
[characters.knight]
strength = 15  # illegal build
weapons = ["club", "axe"]
skills = [
    "cut",
    "finish",  # needs mastery 2
]
[characters.heir]
like = "knight"
[characters.thief]
dexterty = 7  # Did you mean 'dexterity'
weapons = [
    "club",
    "clubb",  # Did you mean 'club'
    "dager",  # no weapon 'dager'
]
priority = [
    { use = "cut", if = "helth < 5" },  # Did you mean 'health'
    { use = "cut", on = "weekest" },  # not one of the choices
    "atack",  # Did you mean 'attack'
]
[characters.orphan]
like = "nobody"  # no character 'nobody'
[encounters.bridge]
party = ["knight@3", "heir", "wolf", "bear"]
foes = ["ork:2"]  # no character 'ork'
terrain = [{ x = [1, 1], y = [0, 5], height = 3 }]  # no width
[targets.fair]
encounter = "bridge"
win_rate = [40, 60]  # fractions
[adventures.trip]
party = ["knight"]
steps = [
    { fight = "bridge" },
    { challenge = "clif" },  # no challenge 'clif'
]
""",
    "gear.toml": """[weapons.club]
damage = 1d6  # not valid TOML
stamina = 5
seconds = 1,5  # decimals with a point
[weapons.axe]
damage = "1d8 + dice + climb_feet + powr"  # 'powr' is unknown
stamnia = 5  # Did you mean 'stamina'
seconds = 1
[skills.cut]
set = "blades"
[[skills.cut.effects]]
damage = "weapon +"  # expected a number
[[skills.cut.effects]]
apply = "bleding"  # no condition 'bleding'
[skills.finish]
mastery = { blades = 2 }
pause = true  # Add multitask
[items.rock]
weight = 1
""",
    "more.toml": """[characters.wolf]
skills = ["cut",  # not valid TOML
[characters.bear  # not valid TOML
level = 2
[items.rock]  # already defined in
weight = 2
[items.épée]  # needs quotes
weight = 2
""",
}


def problems_of(game, **options):
    with pytest.raises(sim.InputError) as caught:
        sim.lint(game, **options)
    return str(caught.value).split("\n")


def test_every_problem_once_and_none_that_follows_from_another(tmp_path):
    expected = []
    for name, text in FILES.items():
        (tmp_path / name).write_text(re.sub("  # .*", "", text), encoding="utf-8")
        lines = enumerate(text.split("\n"), 1)
        expected += [(f"{tmp_path / name}:{at}: ", line.partition("  # ")[2]) for at, line in lines if "  # " in line]
    found = problems_of(tmp_path)
    assert [line.partition(" ")[0] for line in found] == [start.strip() for start, _ in expected]
    assert [words for line, (_, words) in zip(found, expected, strict=True) if words not in line] == []


def test_what_a_missing_file_may_define_is_not_missed(tmp_path):
    (tmp_path / "game.toml").write_text('include = [\n"gone.toml"]\n[characters.a]\nweapons = ["club"]\nlevel = 0')
    first, second, last = problems_of(tmp_path)
    assert "game.toml:2: include: 'gone.toml' matches no file" in first
    assert "game.toml:5: characters.a.level" in second
    assert "once all the files can be read" in last


def test_patches_and_settings(tmp_path):
    (tmp_path / "p.toml").write_text('\n"skills.push.stamina" = -1\n[characters.knight]\nweapons = ["x"]')
    found = problems_of(STARTER, patch=tmp_path / "p.toml", set={"skills.pussh.stamina": 1})
    assert [line.removeprefix(f"{tmp_path}/").split(": ")[:2] for line in found] == [
        ["--set", "skills.pussh"],
        ["p.toml:2", "skills.push.stamina"],
        ["p.toml:4", "characters.knight.weapons"],
    ]


SLIPS = [
    lambda line: line.replace("=", "", 1),
    lambda line: re.sub(r'"([a-z])', r'"\1zq', line, count=1),
    lambda line: re.sub(r"^(\w)", r"\1z", line),
    lambda line: re.sub(r"= \d+$", '= "many"', line),
    lambda line: re.sub(r"= .*", "= [[3]]", line),
    lambda line: line.removesuffix("]"),
]


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.slow
def test_one_slip_in_the_starter_is_reported_where_it_is(seed, tmp_path):
    dice, folder = random.Random(seed), shutil.copytree(STARTER, tmp_path / "game")
    file = dice.choice(sorted(folder.rglob("*.toml")))
    lines = file.read_text(encoding="utf-8").split("\n")
    while True:
        at, slip = dice.randrange(len(lines)), dice.choice(SLIPS)
        is_definition = re.match(
            r"#|notes|name|title|set|tags|curriculum|situation|include|for|]|\w+ = \{|\s", lines[at]
        )
        if not is_definition and slip(lines[at]) != lines[at]:
            break
    lines[at] = slip(lines[at])
    file.write_text("\n".join(lines), encoding="utf-8")
    found = problems_of(folder)
    assert [line.partition(" ")[0] for line in found] == [f"{file}:{at + 1}:"], found


def places_in(value, place=()):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield from places_in(inner, (*place, key)) if isinstance(inner, dict | list) else [((*place, key), inner)]


@pytest.mark.parametrize("file", [*STARTER.rglob("*.toml"), *CORE.glob("*.toml")], ids=lambda file: file.name)
def test_each_value_is_on_the_line_found_for_it(file):
    text = file.read_text(encoding="utf-8")
    for place, value in places_in(tomllib.loads(text)):
        line = text.split("\n")[line_of(text, place) - 1]
        assert str(value).lower()[:12].split('"')[0] in line.lower() or '"""' in line, place


def test_lines_are_not_misled_by_text():
    text = 'a = """\n[b]\nc = 1 \\""" """ # [x]\n\'b\' . "c d" = [ # ]\n 1.5,\n { e = \'#\' } ]'
    text += "\n[[f]]\n[[f]]\n[f.g]\nh = 1"
    places = [("b",), ("b", "c d", 0), ("B", "C D", 1, "e"), ("f", 1), ("f", 1, "g", "h"), ("f", 0, "g"), ("z",)]
    assert tomllib.loads(text)["f"][1] == {"g": {"h": 1}}
    assert [line_of(text, place) for place in places] == [4, 5, 6, 8, 10, 7, None]


def test_a_warning_has_its_line(tmp_path):
    (tmp_path / "game.toml").write_text('\n[weapons.a]\nstamina = 1\nseconds = 1\ndamage = "1-6"')
    (row,) = sim.lint(tmp_path).rows("warnings")
    assert (row["file"], row["line"], row["path"]) == (str(tmp_path / "game.toml"), 5, "weapons.a.damage")
