"""Lines of sight, cover, and the conditions that hide a fighter."""

from auditor.ground import SLACK, across, within


def _is_clear(looker, other, share):
    """Whether the ground stays under the line from the top of one fighter to this share of another's height."""
    start, end = looker.spot[2] + looker.character.height, other.spot[2] + other.character.height * share
    feet = across(looker.spot, other.spot)
    return all(
        height <= min(start + (end - start) * at / feet for at in (near, far)) + SLACK
        for near, far, height in looker.fight.ground.profile(looker.spot, other.spot)
        if far - near > SLACK
    )


def has_line(looker, other):
    return looker.fight.rules.line_of_sight == "ignored" or _is_clear(looker, other, 1)


def cover(fighter, against):
    return int(not _is_clear(against, fighter, 1 / 2))


def can_aim(user, target):
    blind = any(borne.data.blind for borne in user.conditions.values())
    unseen = target.side != user.side and any(borne.data.unseen for borne in target.conditions.values())
    near = within(user.spot, target.spot, user.fight.rules.melee_range)
    return (near or not (blind or unseen)) and has_line(user, target)
