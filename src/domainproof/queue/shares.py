"""How a lane's slots are divided among groups. Pure."""

from collections import Counter
from collections.abc import Collection


def slots_held(running: Counter[str], only_waiting: Counter[str], waiting_room: int) -> Counter[str]:
    """Work that waits for its turn at a site holds no slot, up to its group's part of the waiting room."""
    part = waiting_room // max(len(only_waiting), 1)
    return running - Counter({group: min(count, part) for group, count in only_waiting.items()})


def even_share(slots: int, held: Counter[str], wanting: Collection[str]) -> int:
    return max(slots // max(len({*held, *wanting}), 1), 1)


def surplus(held: Counter[str], share: int) -> int:
    return sum(count - share for count in held.values() if count > share)


def to_give_up(held: Counter[str], share: int, count: int) -> Counter[str]:
    """Choose up to `count` slots, always from the group that holds most, and none within a group's share."""
    ranks = [(rank, group) for group, slots in held.items() for rank in range(share, slots)]
    return Counter(group for _, group in sorted(ranks, reverse=True)[:count])
