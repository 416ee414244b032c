import numpy as np
import pytest

from throng import Columns, Mirror, ThrongError, v1


def first_delta_frame():
    return v1.Frame(
        first=True,
        agent_count=2,
        agents={"ids": [1, 2]},
        deltas={"precision": {"precision": 0.5}, "position": {"runs": [1, 1], "changes": [3, -4]}},
    )


def test_columns_are_read_only_arrays_of_the_fields_own_types():
    columns = Columns.of(v1.AgentColumns(ids=[7], x=[1.5], layer=[2], touching=[True]))
    types = [getattr(columns, name).dtype for name in ["ids", "x", "layer", "touching", "vx"]]
    assert types == [np.uint64, np.float32, np.uint32, np.bool_, np.float32]
    assert (len(columns), columns.vx.size) == (1, 0)
    with pytest.raises(ValueError, match="read-only"):
        columns.x[0] = 0
    with pytest.raises(AttributeError, match="no column named 'w'"):
        _ = columns.w


def test_find_tells_apart_ids_that_a_float_would_not():
    columns = Columns.of(v1.AgentColumns(ids=[2**62, 2**62 + 2]))
    assert [columns.find(2**62 + n) for n in range(4)] == [0, None, 1, None]


def test_a_later_frame_leaves_earlier_arrays_alone():
    mirror = Mirror()
    mirror.apply(first_delta_frame())
    before = mirror.agents
    moved = {"position": {"runs": [0, 1], "changes": [2, 0]}}
    mirror.apply(v1.Frame(tick=1, agent_count=2, deltas=moved))
    assert (before.x.tolist(), mirror.agents.x.tolist()) == ([0, 1.5], [1, 1.5])


def test_a_frame_that_does_not_follow_is_refused_until_a_first_one_comes():
    mirror = Mirror()
    mirror.apply(v1.Frame(first=True, tick=5))
    for events_after in 6, 5:
        with pytest.raises(ThrongError, match=f"FAILED_PRECONDITION.*tick {events_after}"):
            mirror.apply(v1.Frame(tick=7, events_after=events_after))
    mirror.apply(v1.Frame(first=True, tick=8))
    assert mirror.tick == 8


@pytest.mark.parametrize(
    ("count", "runs", "changes"), [(3, [], []), (2, [2, 1], [1, 1]), (2, [0, 2], [1, 1])]
)
def test_steps_that_do_not_fit_are_refused(count, runs, changes):
    mirror = Mirror()
    mirror.apply(first_delta_frame())
    deltas = {"position": {"runs": runs, "changes": changes}}
    with pytest.raises(ThrongError, match=r"DATA_LOSS.*does not fit"):
        mirror.apply(v1.Frame(tick=1, agent_count=count, deltas=deltas))
