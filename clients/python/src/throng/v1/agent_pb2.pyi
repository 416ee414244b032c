from throng.v1 import geometry_pb2 as _geometry_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

AGENT_STATUS_ARRIVED: AgentStatus
AGENT_STATUS_IDLE: AgentStatus
AGENT_STATUS_MOVING: AgentStatus
AGENT_STATUS_STUCK: AgentStatus
AGENT_STATUS_UNREACHABLE: AgentStatus
AGENT_STATUS_UNSPECIFIED: AgentStatus
AGENT_STATUS_WAITING: AgentStatus
DESCRIPTOR: _descriptor.FileDescriptor

class Agent(_message.Message):
    __slots__ = ["active", "avoidance_priority", "avoidance_weight", "collision_mask", "contact_event_mask", "correction_velocity_weight", "data", "desired_velocity", "destination", "direct_control", "flock", "follow", "heading", "hidden_from", "hold", "id", "immediate_velocity", "kind", "layer", "mass", "max_acceleration", "max_speed", "maximum_correction_speed", "position", "pursue", "radius", "sensor", "sight_radius", "speed_scale", "stable_contact_resolution", "team", "turn_rate", "velocity", "wander", "z"]
    ACTIVE_FIELD_NUMBER: _ClassVar[int]
    AVOIDANCE_PRIORITY_FIELD_NUMBER: _ClassVar[int]
    AVOIDANCE_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    COLLISION_MASK_FIELD_NUMBER: _ClassVar[int]
    CONTACT_EVENT_MASK_FIELD_NUMBER: _ClassVar[int]
    CORRECTION_VELOCITY_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    DESIRED_VELOCITY_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    DIRECT_CONTROL_FIELD_NUMBER: _ClassVar[int]
    FLOCK_FIELD_NUMBER: _ClassVar[int]
    FOLLOW_FIELD_NUMBER: _ClassVar[int]
    HEADING_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FROM_FIELD_NUMBER: _ClassVar[int]
    HOLD_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    IMMEDIATE_VELOCITY_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    MASS_FIELD_NUMBER: _ClassVar[int]
    MAXIMUM_CORRECTION_SPEED_FIELD_NUMBER: _ClassVar[int]
    MAX_ACCELERATION_FIELD_NUMBER: _ClassVar[int]
    MAX_SPEED_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    PURSUE_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    SENSOR_FIELD_NUMBER: _ClassVar[int]
    SIGHT_RADIUS_FIELD_NUMBER: _ClassVar[int]
    SPEED_SCALE_FIELD_NUMBER: _ClassVar[int]
    STABLE_CONTACT_RESOLUTION_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    TURN_RATE_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_FIELD_NUMBER: _ClassVar[int]
    WANDER_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    active: bool
    avoidance_priority: int
    avoidance_weight: float
    collision_mask: int
    contact_event_mask: int
    correction_velocity_weight: float
    data: bytes
    desired_velocity: _geometry_pb2.Vec2
    destination: Destination
    direct_control: bool
    flock: int
    follow: Follow
    heading: float
    hidden_from: int
    hold: bool
    id: int
    immediate_velocity: bool
    kind: int
    layer: int
    mass: float
    max_acceleration: float
    max_speed: float
    maximum_correction_speed: float
    position: _geometry_pb2.Vec2
    pursue: Pursue
    radius: float
    sensor: Sensor
    sight_radius: float
    speed_scale: float
    stable_contact_resolution: bool
    team: int
    turn_rate: float
    velocity: _geometry_pb2.Vec2
    wander: Wander
    z: float
    def __init__(self, id: _Optional[int] = ..., position: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., radius: _Optional[float] = ..., velocity: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., desired_velocity: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., destination: _Optional[_Union[Destination, _Mapping]] = ..., follow: _Optional[_Union[Follow, _Mapping]] = ..., flock: _Optional[int] = ..., pursue: _Optional[_Union[Pursue, _Mapping]] = ..., wander: _Optional[_Union[Wander, _Mapping]] = ..., mass: _Optional[float] = ..., avoidance_priority: _Optional[int] = ..., avoidance_weight: _Optional[float] = ..., correction_velocity_weight: _Optional[float] = ..., maximum_correction_speed: _Optional[float] = ..., layer: _Optional[int] = ..., collision_mask: _Optional[int] = ..., contact_event_mask: _Optional[int] = ..., active: bool = ..., immediate_velocity: bool = ..., direct_control: bool = ..., stable_contact_resolution: bool = ..., z: _Optional[float] = ..., team: _Optional[int] = ..., hold: bool = ..., speed_scale: _Optional[float] = ..., heading: _Optional[float] = ..., turn_rate: _Optional[float] = ..., max_acceleration: _Optional[float] = ..., sensor: _Optional[_Union[Sensor, _Mapping]] = ..., kind: _Optional[int] = ..., data: _Optional[bytes] = ..., hidden_from: _Optional[int] = ..., sight_radius: _Optional[float] = ..., max_speed: _Optional[float] = ...) -> None: ...

class Destination(_message.Message):
    __slots__ = ["navigate", "offset", "patrol", "position", "report_waypoints", "speed", "waypoint_heights", "waypoints", "z"]
    NAVIGATE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    PATROL_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    REPORT_WAYPOINTS_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    WAYPOINTS_FIELD_NUMBER: _ClassVar[int]
    WAYPOINT_HEIGHTS_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    navigate: bool
    offset: _geometry_pb2.Vec2
    patrol: bool
    position: _geometry_pb2.Vec2
    report_waypoints: bool
    speed: float
    waypoint_heights: _containers.RepeatedScalarFieldContainer[float]
    waypoints: _containers.RepeatedCompositeFieldContainer[_geometry_pb2.Vec2]
    z: float
    def __init__(self, position: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., speed: _Optional[float] = ..., waypoints: _Optional[_Iterable[_Union[_geometry_pb2.Vec2, _Mapping]]] = ..., patrol: bool = ..., navigate: bool = ..., offset: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., z: _Optional[float] = ..., waypoint_heights: _Optional[_Iterable[float]] = ..., report_waypoints: bool = ...) -> None: ...

class Follow(_message.Message):
    __slots__ = ["agent", "distance", "navigate", "speed"]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    NAVIGATE_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    agent: int
    distance: float
    navigate: bool
    speed: float
    def __init__(self, agent: _Optional[int] = ..., speed: _Optional[float] = ..., distance: _Optional[float] = ..., navigate: bool = ...) -> None: ...

class Pursue(_message.Message):
    __slots__ = ["afterwards", "agent", "blocked_by", "leash", "leash_anchor", "navigate", "obstacle", "range", "speed"]
    AFTERWARDS_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_BY_FIELD_NUMBER: _ClassVar[int]
    LEASH_ANCHOR_FIELD_NUMBER: _ClassVar[int]
    LEASH_FIELD_NUMBER: _ClassVar[int]
    NAVIGATE_FIELD_NUMBER: _ClassVar[int]
    OBSTACLE_FIELD_NUMBER: _ClassVar[int]
    RANGE_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    afterwards: Destination
    agent: int
    blocked_by: int
    leash: float
    leash_anchor: _geometry_pb2.Vec2
    navigate: bool
    obstacle: int
    range: float
    speed: float
    def __init__(self, agent: _Optional[int] = ..., obstacle: _Optional[int] = ..., speed: _Optional[float] = ..., range: _Optional[float] = ..., navigate: bool = ..., blocked_by: _Optional[int] = ..., leash: _Optional[float] = ..., leash_anchor: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., afterwards: _Optional[_Union[Destination, _Mapping]] = ...) -> None: ...

class Sensor(_message.Message):
    __slots__ = ["layers", "radius"]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    layers: int
    radius: float
    def __init__(self, radius: _Optional[float] = ..., layers: _Optional[int] = ...) -> None: ...

class Vision(_message.Message):
    __slots__ = ["fog", "sight_blocked_by", "team"]
    FOG_FIELD_NUMBER: _ClassVar[int]
    SIGHT_BLOCKED_BY_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    fog: bool
    sight_blocked_by: int
    team: int
    def __init__(self, team: _Optional[int] = ..., fog: bool = ..., sight_blocked_by: _Optional[int] = ...) -> None: ...

class Wander(_message.Message):
    __slots__ = ["center", "pause_seconds", "radius", "speed", "z"]
    CENTER_FIELD_NUMBER: _ClassVar[int]
    PAUSE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    center: _geometry_pb2.Vec2
    pause_seconds: float
    radius: float
    speed: float
    z: float
    def __init__(self, center: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., radius: _Optional[float] = ..., speed: _Optional[float] = ..., pause_seconds: _Optional[float] = ..., z: _Optional[float] = ...) -> None: ...

class AgentStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
