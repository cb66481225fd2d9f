"""Each method's network, and what it minimises."""

from collections.abc import Callable

from gaze_kedro.flight.learning.networks.base import Network
from gaze_kedro.flight.learning.networks.gabril import Gabril
from gaze_kedro.flight.learning.networks.gril import Agil, BehaviourCloning, CoverageLoss, Gril
from gaze_kedro.flight.learning.networks.plus import BcPlus, GrilPlus
from gaze_kedro.flight.options import TrainingOptions

NETWORKS: dict[str, Callable[[TrainingOptions], Network]] = {
    "gril": Gril,
    "gril_shuffled_gaze": Gril,
    "bc": BehaviourCloning,
    "bc_cgl": CoverageLoss,
    "agil": Agil,
    "gabril": Gabril,
    "gril_plus": GrilPlus,
    "bc_plus": BcPlus,
}
