"""The distinct groups found so far."""

import numpy as np

from hyperclust.arrays import Mask
from hyperclust.clustering.evidence.base import Group
from hyperclust.solver.ascent import Maximum


class Ledger:
    """`groups` maps each group to its core, once it has one. `free` marks the vertices in no group."""

    def __init__(self, n_vertices: int) -> None:
        self.free: Mask = np.ones(n_vertices, bool)
        self.groups: dict[Group, Maximum | None] = {}
        self._holders: dict[int, list[Group]] = {}

    def admit(self, group: Group) -> bool:
        """Keep a group that is mostly new, or better than those that it repeats, which it then replaces."""
        shared: dict[Group, int] = {}
        for vertex in group.members[~self.free[group.members]].tolist():
            for other in self._holders[vertex]:
                shared[other] = shared.get(other, 0) + 1
        size = len(group.members)
        rivals = [other for other, count in shared.items() if 2 * count > min(size, len(other.members))]
        if any(other.merit >= group.merit - 1e-9 for other in rivals):
            return False
        for other in rivals:
            del self.groups[other]
            for vertex in other.members.tolist():
                self._holders[vertex].remove(other)
                self.free[vertex] = not self._holders[vertex]
        for vertex in group.members.tolist():
            self._holders.setdefault(vertex, []).append(group)
        self.groups[group], self.free[group.members] = None, False
        return True
