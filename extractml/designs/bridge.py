"""The repeated row that ties a follow-up design to the rows before it."""

import numpy as np

from extractml.arrays import Floats
from extractml.designs.layout import DesignRequest
from extractml.designs.region import FeasibleRegion


def bridging_row(request: DesignRequest) -> Floats:
    """Picks the earlier setting that was made most often, and of those the most central, as one row.

    Making it again shows a shift between the old rows and the new, whatever the surface's shape. There is no such row
    if nothing is added to, if only one row is asked for, or if no earlier setting is allowed any more.
    """
    space = request.space
    allowed = request.existing[FeasibleRegion.of(space, request.spec).allows(request.existing)]
    if not len(allowed) or request.spec.runs == 1:
        return allowed[:0]
    settings, counts = np.unique(allowed, axis=0, return_counts=True)
    coded = space.coded(settings)[:, space.numeric]
    off_centre = np.square(coded - coded.mean(axis=0)).sum(axis=1)
    return settings[np.lexsort([off_centre, -counts])[:1]]
