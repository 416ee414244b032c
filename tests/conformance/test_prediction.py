"""Prediction and interpolation, against a real server behind a slow network.

The tests run on simulated time. With THRONG_REAL_SECONDS set, one more plays for that long on the
clock, through a relay that delays every byte.
"""

import heapq
import itertools
import math
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

from throng import ThrongError, pack_cells, v1

from scenes import agent, teleport

pytestmark = pytest.mark.engines_only

RADIUS = 0.4
ONE_WAY_SECONDS = 0.075
RENDER_RATE = 60
# The round trip is measured, and the clock found, within this time.
SETTLING_SECONDS = 1
VIEW = {
    "columns": [v1.COLUMN_POSITION, v1.COLUMN_HEADING],
    "around": {"agent": 1, "radius": 8},
    "clip_obstacles": True,
    "delta": {"precision": 0.01},
}
WALKER_SPEED = 0.05


def points(*pairs):
    return [{"x": x, "y": y} for x, y in pairs]


def yard(**world):
    """A small place with each kind of obstacle, a player, and a walker that passes through all."""
    solid = np.random.default_rng(3).random((6, 5)) < 0.3
    shapes = [
        {"bounds": {"rectangle": {"low": {"x": -5, "y": -4}, "high": {"x": 5, "y": 4}}}},
        {
            "grid": {
                "origin": {"x": -5, "y": -3},
                "cell_size": {"x": 0.7, "y": 1},
                **pack_cells(solid),
            }
        },
        {"circle": {"center": {"x": 1, "y": 2}, "radius": 0.6}},
        {"segment": {"a": {"x": 0, "y": -4}, "b": {"x": 1, "y": -2}, "radius": 0.1}},
        {"polyline": {"points": points((5, 2), (3, 2), (3.5, 3))}},
        {"polygon": {"points": points((2, -2), (4, -2), (3, -1.4), (3, 0))}},
        {"circle": {"center": {}, "radius": 1}, "collides_with": 4},
    ]
    player = agent(1, direct_control=True, immediate_velocity=True, radius=RADIUS)
    walker = agent(2, -1, layer=2, collision_mask=0, immediate_velocity=True)
    walker.desired_velocity.x = WALKER_SPEED
    obstacles = [{"id": n, **shape} for n, shape in enumerate(shapes, 1)]
    return v1.Scenario(world=world, agents=[player, walker], obstacles=obstacles)


def keyboard(seed, speed):
    """The velocity for each rendered frame: eight directions or none, each held for a while."""
    rng = random.Random(seed)
    while True:
        angle = rng.randrange(8) * math.pi / 4
        pace = speed if rng.random() < 0.9 else 0
        yield from [(pace * math.cos(angle), pace * math.sin(angle))] * rng.randint(5, 50)


def own_position(frame):
    return frame.agents.x[0], frame.agents.y[0]


def errors_in_radii(pictures, truth):
    """For each tick, how far off it was first predicted, before any frame could help."""
    first = {}
    for picture in pictures[SETTLING_SECONDS * RENDER_RATE :]:
        first.setdefault(picture["predicted_tick"], picture["predicted"])
    return np.array([math.dist(first[t], truth[t]) / RADIUS for t in first if t in truth])


class SimulatedNetwork:
    """Steps a manual world, and carries a game's messages, on a clock of its own."""

    def __init__(self, direct, driver, tick_rate, jitter):
        direct.load_scenario("w", yard(manual_step=True, tick_rate=tick_rate))
        self._direct, self._driver, self._jitter = direct, driver, jitter
        self._tick_rate = tick_rate
        self._session = direct.join("w", VIEW)
        self._frames = iter(self._session)
        self._rng = random.Random(1)
        self._due, self._order = [], itertools.count()
        self._last_arrival = {"up": 0, "down": 0}
        self._arrived, self._answers = [], []
        self.now = 0
        self.refusing = False
        self.truth, self.pictures = {}, []
        driver.play(agent=1, radius=RADIUS, simulated=True)
        self._reply(v1.JoinResponse(frame=next(self._frames)))
        self._at(1 / tick_rate, self._tick)

    def play(self, seconds, velocities):
        for velocity in itertools.islice(velocities, round(seconds * RENDER_RATE)):
            # A little off 60 Hz, so that frames fall on every part of a tick.
            end = self.now + 1.003 / RENDER_RATE
            while self._due[0][0] <= end:
                self.now, _, action = heapq.heappop(self._due)
                action()
            self.now = end
            picture, requests = self._driver.render(end, velocity, self._arrived)
            self.pictures.append(picture)
            self._arrived = []
            for request in requests:
                self._carry("up", lambda request=request: self._serve(request))

    def _at(self, when, action):
        heapq.heappush(self._due, (when, next(self._order), action))

    def _carry(self, way, arrive):
        when = self.now + ONE_WAY_SECONDS + self._rng.uniform(0, self._jitter)
        self._last_arrival[way] = max(self._last_arrival[way], when)
        self._at(self._last_arrival[way], arrive)

    def _reply(self, response):
        self._carry("down", lambda: self._arrived.append((self.now, response)))

    def _serve(self, request):
        response = v1.JoinResponse(request_id=request.request_id)
        if request.HasField("queries"):
            response.query_result.CopyFrom(self._session.query(request.queries).result())
            self._reply(response)
        elif self.refusing:
            response.error.message = "refused"
            self._reply(response)
        else:
            response.command_result.CopyFrom(self._session.submit(request.commands).result())
            self._answers.append(response)

    def _tick(self):
        tick = self._direct.step("w").tick
        position = self._direct.list_agents("w", [1])[0].position
        self.truth[tick] = position.x, position.y
        frame = next(self._frames)
        frame.stats.step_ms = 0  # On this clock, a step takes no time.
        for response in *self._answers, v1.JoinResponse(frame=frame):
            self._reply(response)
        self._answers = []
        self._at((tick + 1) / self._tick_rate, self._tick)


def strides(pictures, place):
    return [math.dist(place(a), place(b)) for a, b in pairwise(pictures)]


@pytest.mark.parametrize(
    ("tick_rate", "speed", "jitter", "seconds"),
    [(10, 4, 0.02, 30), (30, 2.5, 0.004, 20)],
    ids=["swept moves", "short moves"],
)
def test_the_player_is_predicted_within_a_twentieth_of_its_radius_among_walls(
    driver, direct, tick_rate, speed, jitter, seconds
):
    network = SimulatedNetwork(direct, driver, tick_rate, jitter)
    network.play(seconds, keyboard(tick_rate, speed))
    errors = errors_in_radii(network.pictures, network.truth)
    print(f"{np.mean(errors <= 0.05):.2%} of {len(errors)} ticks; worst {errors.max():.3f} radii")
    assert len(errors) >= 0.98 * tick_rate * (seconds - SETTLING_SECONDS)
    assert np.mean(errors <= 0.05) >= 0.99

    steps = np.array(strides(list(network.truth.values()), lambda place: place)) * tick_rate / speed
    assert np.mean((steps > 0.05) & (steps < 0.95)) > 0.1, "it hardly slid along a wall"
    settled = network.pictures[SETTLING_SECONDS * RENDER_RATE :]
    assert max(strides(settled, lambda each: each["own"])) < 1.5 * speed / RENDER_RATE


def test_others_are_drawn_where_they_were_and_at_an_even_pace(driver, direct):
    network = SimulatedNetwork(direct, driver, tick_rate=10, jitter=0.06)
    network.play(6, itertools.repeat((0, 0)))
    pictures = network.pictures[2 * RENDER_RATE :]
    for picture in pictures:
        true_x = -1 + WALKER_SPEED * picture["render_tick"] / 10
        assert picture["agents"]["2"] == pytest.approx([true_x, 0], abs=0.006)
    paces = np.diff([picture["render_tick"] for picture in pictures]) * RENDER_RATE / 10
    assert (paces.min(), paces.max()) == pytest.approx((1, 1), abs=0.11)
    assert 10 * network.now - pictures[-1]["render_tick"] == pytest.approx(3, abs=0.5)


def test_a_predictor_and_an_interpolator_may_start_in_the_middle_of_a_stream(driver, direct):
    network = SimulatedNetwork(direct, driver, tick_rate=10, jitter=0)
    network.play(1, itertools.repeat((0, 0)))
    driver.respawn(agent=1, radius=RADIUS)
    network.play(3, itertools.repeat((0, -0.5)))
    assert errors_in_radii(network.pictures[-120:], network.truth).max() < 0.05
    paces = np.diff([each["render_tick"] for each in network.pictures[-60:]]) * RENDER_RATE / 10
    assert (paces.min(), paces.max()) == pytest.approx((1, 1), abs=0.11)


def test_a_heading_turns_the_shorter_way(driver, direct):
    network = SimulatedNetwork(direct, driver, tick_rate=10, jitter=0)
    for heading in 3, -3:
        direct.submit("w", [{"update": {"id": 1, "heading": heading}}])
        network.play(1, itertools.repeat((0, 0)))
    headings = [picture["headings"]["1"] for picture in network.pictures[RENDER_RATE:]]
    assert (headings[0], headings[-1]) == pytest.approx((3, -3), abs=0.01)
    assert all(2.99 < abs(heading) <= math.pi for heading in headings)
    assert len(set(headings)) > 4


def test_a_shove_is_smoothed_and_a_teleport_is_not(driver, direct):
    network = SimulatedNetwork(direct, driver, tick_rate=10, jitter=0)
    still = itertools.repeat((0, 0))
    network.play(1, still)
    direct.submit("w", [{"displace": {"ids": [1], "offset": {"x": 1}}}, teleport(2, 7)])
    network.play(1.5, still)
    pictures = network.pictures[RENDER_RATE - 1 :]
    assert pictures[-1]["own"] == pytest.approx([1, 0], abs=0.01)
    assert max(strides(pictures, lambda each: each["own"])) < 0.2
    assert not any(0 < each["agents"]["2"][0] < 6.9 for each in pictures)
    assert pictures[-1]["agents"]["2"][0] > 7


def test_a_teleport_is_a_jump_however_short_it_is(driver, direct):
    network = SimulatedNetwork(direct, driver, tick_rate=10, jitter=0)
    network.play(1, itertools.repeat((0, 0)))
    direct.submit("w", [teleport(1, 1)])
    network.play(1, itertools.repeat((0, 0)))
    pictures = network.pictures[RENDER_RATE - 1 :]
    assert {round(each["own"][0], 2) for each in pictures} == {0, 1}
    assert {round(each["agents"]["1"][0], 2) for each in pictures} == {0, 1}


def test_a_key_that_is_down_for_one_rendered_frame_moves_the_player_for_one_tick(driver, direct):
    network = SimulatedNetwork(direct, driver, tick_rate=10, jitter=0)
    network.play(1, itertools.repeat((0, 0)))
    network.play(2, itertools.cycle([(1, 0), *[(0, 0)] * 40]))
    assert network.truth[max(network.truth)] == pytest.approx((0.3, 0), abs=0.001)


def test_a_refused_input_is_taken_back_and_sent_again(driver, direct):
    network = SimulatedNetwork(direct, driver, tick_rate=10, jitter=0)
    network.play(1, itertools.repeat((0, 0)))
    network.refusing = True
    network.play(2, itertools.repeat((0, -0.5)))
    assert network.pictures[-1]["own"][1] > -0.25
    network.refusing = False
    network.play(2, itertools.repeat((0, -0.5)))
    assert network.truth[max(network.truth)][1] < -0.8
    assert errors_in_radii(network.pictures[-90:], network.truth).max() < 0.05


@pytest.mark.skipif("THRONG_REAL_SECONDS" not in os.environ, reason="it runs on the clock")
@pytest.mark.parametrize("tick_rate", [10, 30])
def test_the_player_is_predicted_as_well_on_the_clock(client, direct, relay, tick_rate):
    direct.load_scenario("w", yard(tick_rate=tick_rate))
    relay.delay_seconds = ONE_WAY_SECONDS
    truth, pictures = {}, []

    def record():
        with pytest.raises(ThrongError, match="w"):
            truth.update((frame.tick, own_position(frame)) for frame in direct.watch("w"))

    with ThreadPoolExecutor() as pool:
        recording = pool.submit(record)
        client.join(world="w", view=VIEW, frame_window=16)
        client.play(agent=1, radius=RADIUS, simulated=False)
        start = time.monotonic()
        frames = range(int(os.environ["THRONG_REAL_SECONDS"]) * RENDER_RATE)
        for n, velocity in zip(frames, keyboard(tick_rate, 4), strict=False):
            time.sleep(max(start + n / RENDER_RATE - time.monotonic(), 0))
            pictures.append(client.render(0, velocity, [])[0])
        client.leave()
        direct.delete_world("w")
    recording.result()
    errors = errors_in_radii(pictures, truth)
    print(f"{np.mean(errors <= 0.05):.2%} of {len(errors)} ticks; worst {errors.max():.3f} radii")
    assert np.mean(errors <= 0.05) >= 0.99
    assert np.ptp(list(truth.values()), axis=0).min() > 3, "it hardly moved"
    # The others are drawn two frames back, and the prediction is a round trip ahead.
    leads = [each["predicted_tick"] - each["render_tick"] for each in pictures[RENDER_RATE:]]
    assert np.median(leads) > 2 + 2 * ONE_WAY_SECONDS * tick_rate
