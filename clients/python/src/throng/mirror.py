"""A client's copy of its view."""

import copy
import itertools

import grpc
import numpy as np

from throng import v1
from throng._delta_decoder import DeltaDecoder
from throng.cells import apply_patches
from throng.columns import Columns
from throng.errors import ThrongError


class Mirror:
    """A copy of a view, the same whether its frames are full or delta.

    Attributes:
        agents: Every agent in view, as NumPy arrays.
        obstacles: Every obstacle in view, by id. A tile grid has its cells as they were when last
            in view, and open if they never were.
        entered, left, despawned: How the last frame changed who is in view, also across a
            reconnect. An id that was despawned and spawned again is in two of these, so remove
            before adding.
    """

    def __init__(self) -> None:
        self.epoch = 0
        self.tick = 0
        self.agents = Columns({})
        self.obstacles: dict[int, v1.Obstacle] = {}
        self.entered: list[int] = []
        self.left: list[int] = []
        self.despawned: list[int] = []
        self._decoder = DeltaDecoder()
        self._in_step = False

    def apply(self, frame: v1.Frame) -> None:
        """Takes each whole frame of a stream, in order. After an error it needs a first frame."""
        follows = self._in_step and (frame.epoch, frame.events_after) == (self.epoch, self.tick)
        self._in_step = False
        if not (frame.first or follows):
            raise ThrongError(
                grpc.StatusCode.FAILED_PRECONDITION,
                f"the frame follows one of tick {frame.events_after}, which the mirror has not had",
            )
        delta = frame.HasField("deltas")
        agents = self._decoder.decode(frame) if delta else Columns.of(frame.agents)

        if frame.first:
            self.obstacles.clear()
            self._compare(agents, frame)
        else:
            self.entered = list(frame.entered)
            self.left = list(frame.left)
            self.despawned = list(frame.despawned)
        for removed in frame.removed_obstacles:
            self.obstacles.pop(removed, None)
        for obstacle in frame.obstacles:
            # A copy, since a part of a message keeps the whole frame in memory.
            self.obstacles[obstacle.id] = copy.deepcopy(obstacle)
        for grid, patches in itertools.groupby(frame.cells, lambda patch: patch.id):
            apply_patches(self.obstacles[grid].grid, patches)
        self.agents, self.epoch, self.tick = agents, frame.epoch, frame.tick
        self._in_step = True

    def _compare(self, agents: Columns, frame: v1.Frame) -> None:
        """The server of a first frame does not know what this mirror held."""
        before = self.agents.ids
        # In another history, no agent is the one that it was.
        gone = np.array(frame.despawned, np.uint64) if frame.epoch == self.epoch else before
        survivors = np.setdiff1d(before, gone)
        self.entered = np.setdiff1d(agents.ids, survivors).tolist()
        self.left = np.setdiff1d(survivors, agents.ids).tolist()
        self.despawned = np.intersect1d(before, gone).tolist()
