"""What a pilot or a player can do, and whether a policy's actions fit a simulator."""

import pandas as pd

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.common.options import Options
from gaze_kedro.flight.rules import CONTROLS

# The column of a discrete action, and what those of continuous ones begin with.
CHOICE, CONTINUOUS = "action", "act_"


class Actions(Options):
    """One of the `names` at a time if `discrete`, or else a number from -1 to 1 for each."""

    names: tuple[str, ...]
    discrete: bool = False

    @classmethod
    def of(cls, demonstrations: pd.DataFrame) -> Actions:
        if CHOICE in demonstrations:
            return cls(names=tuple(sorted(demonstrations[CHOICE].unique())), discrete=True)
        own = [name for name in demonstrations if name.startswith(CONTINUOUS)]
        return cls(names=tuple(own) or CONTROLS)

    @property
    def columns(self) -> list[str]:
        return [CHOICE] if self.discrete else list(self.names)

    def __str__(self) -> str:
        return f"{'one of' if self.discrete else 'the controls'} {listing(self.names)}"

    def check_fit(self, offered: Actions, whose: str, simulator: str, advice: str) -> None:
        """Gymnasium names no continuous controls, so there only their number can be compared."""
        if self.discrete or offered.discrete:
            fits = self.discrete == offered.discrete and set(self.names) <= set(offered.names)
        else:
            fits = (self == STICKS) == (offered == STICKS) and len(self.names) == len(offered.names)
        if not fits:
            raise InputError(f"{whose} {self}, and {simulator} takes {offered}. {advice}")


STICKS = Actions(names=CONTROLS)
