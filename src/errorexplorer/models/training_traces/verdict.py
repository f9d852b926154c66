"""How many of some rows a model was fitted on."""

from dataclasses import dataclass

_MOST = 0.5


@dataclass(frozen=True)
class Seen:
    share: float
    has_outcomes: bool = True
    """False where only the features were seen to match."""

    @property
    def is_all(self) -> bool:
        return self.share == 1

    @property
    def is_most(self) -> bool:
        return self.share >= _MOST


ALL_SEEN = Seen(1)
NOT_SEEN = Seen(0)


def seen_by_matches(share: float, by_chance: float) -> Seen | None:
    """From the share of the rows that equal a training row. In a coarse table, any row does."""
    if by_chance > _MOST:
        return None if share == 1 else NOT_SEEN
    beyond = (share - by_chance) / (1 - by_chance)
    return Seen(beyond) if beyond >= _MOST else NOT_SEEN
