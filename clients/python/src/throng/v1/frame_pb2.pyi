from throng.v1 import agent_pb2 as _agent_pb2
from throng.v1 import event_pb2 as _event_pb2
from throng.v1 import geometry_pb2 as _geometry_pb2
from throng.v1 import obstacle_pb2 as _obstacle_pb2
from throng.v1 import presence_pb2 as _presence_pb2
from throng.v1 import travel_pb2 as _travel_pb2
from throng.v1 import world_pb2 as _world_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

COLUMN_CONSTRAINT: Column
COLUMN_CONTACTS: Column
COLUMN_DATA: Column
COLUMN_DIAGNOSTICS: Column
COLUMN_FLOCK: Column
COLUMN_HEADING: Column
COLUMN_KIND: Column
COLUMN_LAYER: Column
COLUMN_MOVED_POSITION: Column
COLUMN_POSITION: Column
COLUMN_RADIUS: Column
COLUMN_STATUS: Column
COLUMN_TEAM: Column
COLUMN_UNSPECIFIED: Column
COLUMN_VELOCITY: Column
COLUMN_Z: Column
DESCRIPTOR: _descriptor.FileDescriptor

class AgentColumns(_message.Message):
    __slots__ = ["agent_contacts", "allowed_normal_speed", "blocking_contacts", "combined_normal_x", "combined_normal_y", "constraint_agent", "constraint_blocks_movement", "constraint_correction_limit", "constraint_is_dominant", "constraint_mass", "constraint_normal_x", "constraint_normal_y", "constraint_penetration", "constraint_radius", "data", "equal_priority_contacts", "flock", "forward_penetration", "heading", "higher_priority_contacts", "ids", "kind", "layer", "lower_priority_contacts", "moved_x", "moved_y", "neighbor_count", "obstacle_contacts", "radius", "status", "team", "touching", "vx", "vy", "x", "y", "z"]
    AGENT_CONTACTS_FIELD_NUMBER: _ClassVar[int]
    ALLOWED_NORMAL_SPEED_FIELD_NUMBER: _ClassVar[int]
    BLOCKING_CONTACTS_FIELD_NUMBER: _ClassVar[int]
    COMBINED_NORMAL_X_FIELD_NUMBER: _ClassVar[int]
    COMBINED_NORMAL_Y_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINT_AGENT_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINT_BLOCKS_MOVEMENT_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINT_CORRECTION_LIMIT_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINT_IS_DOMINANT_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINT_MASS_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINT_NORMAL_X_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINT_NORMAL_Y_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINT_PENETRATION_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINT_RADIUS_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    EQUAL_PRIORITY_CONTACTS_FIELD_NUMBER: _ClassVar[int]
    FLOCK_FIELD_NUMBER: _ClassVar[int]
    FORWARD_PENETRATION_FIELD_NUMBER: _ClassVar[int]
    HEADING_FIELD_NUMBER: _ClassVar[int]
    HIGHER_PRIORITY_CONTACTS_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    LOWER_PRIORITY_CONTACTS_FIELD_NUMBER: _ClassVar[int]
    MOVED_X_FIELD_NUMBER: _ClassVar[int]
    MOVED_Y_FIELD_NUMBER: _ClassVar[int]
    NEIGHBOR_COUNT_FIELD_NUMBER: _ClassVar[int]
    OBSTACLE_CONTACTS_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    TOUCHING_FIELD_NUMBER: _ClassVar[int]
    VX_FIELD_NUMBER: _ClassVar[int]
    VY_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    agent_contacts: _containers.RepeatedScalarFieldContainer[int]
    allowed_normal_speed: _containers.RepeatedScalarFieldContainer[float]
    blocking_contacts: _containers.RepeatedScalarFieldContainer[int]
    combined_normal_x: _containers.RepeatedScalarFieldContainer[float]
    combined_normal_y: _containers.RepeatedScalarFieldContainer[float]
    constraint_agent: _containers.RepeatedScalarFieldContainer[int]
    constraint_blocks_movement: _containers.RepeatedScalarFieldContainer[bool]
    constraint_correction_limit: _containers.RepeatedScalarFieldContainer[float]
    constraint_is_dominant: _containers.RepeatedScalarFieldContainer[bool]
    constraint_mass: _containers.RepeatedScalarFieldContainer[float]
    constraint_normal_x: _containers.RepeatedScalarFieldContainer[float]
    constraint_normal_y: _containers.RepeatedScalarFieldContainer[float]
    constraint_penetration: _containers.RepeatedScalarFieldContainer[float]
    constraint_radius: _containers.RepeatedScalarFieldContainer[float]
    data: _containers.RepeatedScalarFieldContainer[bytes]
    equal_priority_contacts: _containers.RepeatedScalarFieldContainer[int]
    flock: _containers.RepeatedScalarFieldContainer[int]
    forward_penetration: _containers.RepeatedScalarFieldContainer[float]
    heading: _containers.RepeatedScalarFieldContainer[float]
    higher_priority_contacts: _containers.RepeatedScalarFieldContainer[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    kind: _containers.RepeatedScalarFieldContainer[int]
    layer: _containers.RepeatedScalarFieldContainer[int]
    lower_priority_contacts: _containers.RepeatedScalarFieldContainer[int]
    moved_x: _containers.RepeatedScalarFieldContainer[float]
    moved_y: _containers.RepeatedScalarFieldContainer[float]
    neighbor_count: _containers.RepeatedScalarFieldContainer[int]
    obstacle_contacts: _containers.RepeatedScalarFieldContainer[int]
    radius: _containers.RepeatedScalarFieldContainer[float]
    status: _containers.RepeatedScalarFieldContainer[_agent_pb2.AgentStatus]
    team: _containers.RepeatedScalarFieldContainer[int]
    touching: _containers.RepeatedScalarFieldContainer[bool]
    vx: _containers.RepeatedScalarFieldContainer[float]
    vy: _containers.RepeatedScalarFieldContainer[float]
    x: _containers.RepeatedScalarFieldContainer[float]
    y: _containers.RepeatedScalarFieldContainer[float]
    z: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, ids: _Optional[_Iterable[int]] = ..., x: _Optional[_Iterable[float]] = ..., y: _Optional[_Iterable[float]] = ..., vx: _Optional[_Iterable[float]] = ..., vy: _Optional[_Iterable[float]] = ..., radius: _Optional[_Iterable[float]] = ..., layer: _Optional[_Iterable[int]] = ..., moved_x: _Optional[_Iterable[float]] = ..., moved_y: _Optional[_Iterable[float]] = ..., agent_contacts: _Optional[_Iterable[int]] = ..., obstacle_contacts: _Optional[_Iterable[int]] = ..., blocking_contacts: _Optional[_Iterable[int]] = ..., forward_penetration: _Optional[_Iterable[float]] = ..., combined_normal_x: _Optional[_Iterable[float]] = ..., combined_normal_y: _Optional[_Iterable[float]] = ..., touching: _Optional[_Iterable[bool]] = ..., constraint_agent: _Optional[_Iterable[int]] = ..., constraint_normal_x: _Optional[_Iterable[float]] = ..., constraint_normal_y: _Optional[_Iterable[float]] = ..., allowed_normal_speed: _Optional[_Iterable[float]] = ..., constraint_blocks_movement: _Optional[_Iterable[bool]] = ..., constraint_is_dominant: _Optional[_Iterable[bool]] = ..., neighbor_count: _Optional[_Iterable[int]] = ..., lower_priority_contacts: _Optional[_Iterable[int]] = ..., equal_priority_contacts: _Optional[_Iterable[int]] = ..., higher_priority_contacts: _Optional[_Iterable[int]] = ..., constraint_mass: _Optional[_Iterable[float]] = ..., constraint_radius: _Optional[_Iterable[float]] = ..., constraint_penetration: _Optional[_Iterable[float]] = ..., constraint_correction_limit: _Optional[_Iterable[float]] = ..., status: _Optional[_Iterable[_Union[_agent_pb2.AgentStatus, str]]] = ..., flock: _Optional[_Iterable[int]] = ..., z: _Optional[_Iterable[float]] = ..., kind: _Optional[_Iterable[int]] = ..., data: _Optional[_Iterable[bytes]] = ..., team: _Optional[_Iterable[int]] = ..., heading: _Optional[_Iterable[float]] = ...) -> None: ...

class AgentDeltas(_message.Message):
    __slots__ = ["deferred", "heading", "moved_position", "position", "precision", "velocity", "z"]
    DEFERRED_FIELD_NUMBER: _ClassVar[int]
    HEADING_FIELD_NUMBER: _ClassVar[int]
    MOVED_POSITION_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    deferred: _containers.RepeatedScalarFieldContainer[bytes]
    heading: Steps
    moved_position: Steps
    position: Steps
    precision: Delta
    velocity: Steps
    z: Steps
    def __init__(self, precision: _Optional[_Union[Delta, _Mapping]] = ..., position: _Optional[_Union[Steps, _Mapping]] = ..., velocity: _Optional[_Union[Steps, _Mapping]] = ..., moved_position: _Optional[_Union[Steps, _Mapping]] = ..., z: _Optional[_Union[Steps, _Mapping]] = ..., heading: _Optional[_Union[Steps, _Mapping]] = ..., deferred: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Around(_message.Message):
    __slots__ = ["agent", "radius"]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    agent: int
    radius: float
    def __init__(self, agent: _Optional[int] = ..., radius: _Optional[float] = ...) -> None: ...

class Delta(_message.Message):
    __slots__ = ["frame_bytes", "heading_precision", "packed", "precision", "velocity_precision"]
    FRAME_BYTES_FIELD_NUMBER: _ClassVar[int]
    HEADING_PRECISION_FIELD_NUMBER: _ClassVar[int]
    PACKED_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_PRECISION_FIELD_NUMBER: _ClassVar[int]
    frame_bytes: int
    heading_precision: float
    packed: bool
    precision: float
    velocity_precision: float
    def __init__(self, precision: _Optional[float] = ..., velocity_precision: _Optional[float] = ..., heading_precision: _Optional[float] = ..., packed: bool = ..., frame_bytes: _Optional[int] = ...) -> None: ...

class Frame(_message.Message):
    __slots__ = ["agent_count", "agents", "cells", "deltas", "despawned", "entered", "epoch", "events", "events_after", "first", "in_range_pairs", "input_sequence", "last_chunk", "left", "obstacles", "presence", "redirects", "removed_obstacles", "sensed_pairs", "sequence", "server_time", "stats", "teleported", "tick", "tick_rate", "touching_pairs"]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    AGENT_COUNT_FIELD_NUMBER: _ClassVar[int]
    CELLS_FIELD_NUMBER: _ClassVar[int]
    DELTAS_FIELD_NUMBER: _ClassVar[int]
    DESPAWNED_FIELD_NUMBER: _ClassVar[int]
    ENTERED_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    EVENTS_AFTER_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    INPUT_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    IN_RANGE_PAIRS_FIELD_NUMBER: _ClassVar[int]
    LAST_CHUNK_FIELD_NUMBER: _ClassVar[int]
    LEFT_FIELD_NUMBER: _ClassVar[int]
    OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    PRESENCE_FIELD_NUMBER: _ClassVar[int]
    REDIRECTS_FIELD_NUMBER: _ClassVar[int]
    REMOVED_OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    SENSED_PAIRS_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    SERVER_TIME_FIELD_NUMBER: _ClassVar[int]
    STATS_FIELD_NUMBER: _ClassVar[int]
    TELEPORTED_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    TICK_RATE_FIELD_NUMBER: _ClassVar[int]
    TOUCHING_PAIRS_FIELD_NUMBER: _ClassVar[int]
    agent_count: int
    agents: AgentColumns
    cells: _containers.RepeatedCompositeFieldContainer[_obstacle_pb2.SetCells]
    deltas: AgentDeltas
    despawned: _containers.RepeatedScalarFieldContainer[int]
    entered: _containers.RepeatedScalarFieldContainer[int]
    epoch: int
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    events_after: int
    first: bool
    in_range_pairs: _containers.RepeatedScalarFieldContainer[int]
    input_sequence: int
    last_chunk: bool
    left: _containers.RepeatedScalarFieldContainer[int]
    obstacles: _containers.RepeatedCompositeFieldContainer[_obstacle_pb2.Obstacle]
    presence: _presence_pb2.Presence
    redirects: _containers.RepeatedCompositeFieldContainer[_travel_pb2.Redirect]
    removed_obstacles: _containers.RepeatedScalarFieldContainer[int]
    sensed_pairs: _containers.RepeatedScalarFieldContainer[int]
    sequence: int
    server_time: float
    stats: _world_pb2.TickStats
    teleported: _containers.RepeatedScalarFieldContainer[int]
    tick: int
    tick_rate: float
    touching_pairs: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, epoch: _Optional[int] = ..., tick: _Optional[int] = ..., sequence: _Optional[int] = ..., last_chunk: bool = ..., agent_count: _Optional[int] = ..., agents: _Optional[_Union[AgentColumns, _Mapping]] = ..., events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., touching_pairs: _Optional[_Iterable[int]] = ..., obstacles: _Optional[_Iterable[_Union[_obstacle_pb2.Obstacle, _Mapping]]] = ..., removed_obstacles: _Optional[_Iterable[int]] = ..., stats: _Optional[_Union[_world_pb2.TickStats, _Mapping]] = ..., events_after: _Optional[int] = ..., first: bool = ..., entered: _Optional[_Iterable[int]] = ..., left: _Optional[_Iterable[int]] = ..., despawned: _Optional[_Iterable[int]] = ..., deltas: _Optional[_Union[AgentDeltas, _Mapping]] = ..., cells: _Optional[_Iterable[_Union[_obstacle_pb2.SetCells, _Mapping]]] = ..., sensed_pairs: _Optional[_Iterable[int]] = ..., in_range_pairs: _Optional[_Iterable[int]] = ..., input_sequence: _Optional[int] = ..., server_time: _Optional[float] = ..., tick_rate: _Optional[float] = ..., redirects: _Optional[_Iterable[_Union[_travel_pb2.Redirect, _Mapping]]] = ..., presence: _Optional[_Union[_presence_pb2.Presence, _Mapping]] = ..., teleported: _Optional[_Iterable[int]] = ...) -> None: ...

class HeightRange(_message.Message):
    __slots__ = ["high", "low"]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    high: float
    low: float
    def __init__(self, low: _Optional[float] = ..., high: _Optional[float] = ...) -> None: ...

class Resume(_message.Message):
    __slots__ = ["after_tick", "epoch"]
    AFTER_TICK_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    after_tick: int
    epoch: int
    def __init__(self, epoch: _Optional[int] = ..., after_tick: _Optional[int] = ...) -> None: ...

class Steps(_message.Message):
    __slots__ = ["blocks", "changes", "runs"]
    BLOCKS_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    blocks: _containers.RepeatedScalarFieldContainer[bytes]
    changes: _containers.RepeatedScalarFieldContainer[int]
    runs: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, runs: _Optional[_Iterable[int]] = ..., changes: _Optional[_Iterable[int]] = ..., blocks: _Optional[_Iterable[bytes]] = ...) -> None: ...

class View(_message.Message):
    __slots__ = ["around", "circle", "clip_obstacles", "columns", "delta", "for_team", "frame_rate", "heights", "layers", "margin", "omit_agents", "rectangle", "seen_by_team", "sight_blocked_by"]
    AROUND_FIELD_NUMBER: _ClassVar[int]
    CIRCLE_FIELD_NUMBER: _ClassVar[int]
    CLIP_OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    DELTA_FIELD_NUMBER: _ClassVar[int]
    FOR_TEAM_FIELD_NUMBER: _ClassVar[int]
    FRAME_RATE_FIELD_NUMBER: _ClassVar[int]
    HEIGHTS_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    OMIT_AGENTS_FIELD_NUMBER: _ClassVar[int]
    RECTANGLE_FIELD_NUMBER: _ClassVar[int]
    SEEN_BY_TEAM_FIELD_NUMBER: _ClassVar[int]
    SIGHT_BLOCKED_BY_FIELD_NUMBER: _ClassVar[int]
    around: Around
    circle: _geometry_pb2.Circle
    clip_obstacles: bool
    columns: _containers.RepeatedScalarFieldContainer[Column]
    delta: Delta
    for_team: int
    frame_rate: float
    heights: HeightRange
    layers: int
    margin: float
    omit_agents: bool
    rectangle: _geometry_pb2.Rectangle
    seen_by_team: int
    sight_blocked_by: int
    def __init__(self, columns: _Optional[_Iterable[_Union[Column, str]]] = ..., omit_agents: bool = ..., rectangle: _Optional[_Union[_geometry_pb2.Rectangle, _Mapping]] = ..., circle: _Optional[_Union[_geometry_pb2.Circle, _Mapping]] = ..., around: _Optional[_Union[Around, _Mapping]] = ..., margin: _Optional[float] = ..., layers: _Optional[int] = ..., frame_rate: _Optional[float] = ..., delta: _Optional[_Union[Delta, _Mapping]] = ..., clip_obstacles: bool = ..., heights: _Optional[_Union[HeightRange, _Mapping]] = ..., seen_by_team: _Optional[int] = ..., sight_blocked_by: _Optional[int] = ..., for_team: _Optional[int] = ...) -> None: ...

class Column(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
