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
DESCRIPTOR: _descriptor.FileDescriptor

class Agent(_message.Message):
    __slots__ = ["active", "avoidance_priority", "avoidance_weight", "collision_mask", "contact_event_mask", "correction_velocity_weight", "desired_velocity", "destination", "direct_control", "flock", "follow", "id", "immediate_velocity", "layer", "mass", "maximum_correction_speed", "position", "radius", "stable_contact_resolution", "velocity", "z"]
    ACTIVE_FIELD_NUMBER: _ClassVar[int]
    AVOIDANCE_PRIORITY_FIELD_NUMBER: _ClassVar[int]
    AVOIDANCE_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    COLLISION_MASK_FIELD_NUMBER: _ClassVar[int]
    CONTACT_EVENT_MASK_FIELD_NUMBER: _ClassVar[int]
    CORRECTION_VELOCITY_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    DESIRED_VELOCITY_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    DIRECT_CONTROL_FIELD_NUMBER: _ClassVar[int]
    FLOCK_FIELD_NUMBER: _ClassVar[int]
    FOLLOW_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    IMMEDIATE_VELOCITY_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    MASS_FIELD_NUMBER: _ClassVar[int]
    MAXIMUM_CORRECTION_SPEED_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    STABLE_CONTACT_RESOLUTION_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    active: bool
    avoidance_priority: int
    avoidance_weight: float
    collision_mask: int
    contact_event_mask: int
    correction_velocity_weight: float
    desired_velocity: _geometry_pb2.Vec2
    destination: Destination
    direct_control: bool
    flock: int
    follow: Follow
    id: int
    immediate_velocity: bool
    layer: int
    mass: float
    maximum_correction_speed: float
    position: _geometry_pb2.Vec2
    radius: float
    stable_contact_resolution: bool
    velocity: _geometry_pb2.Vec2
    z: float
    def __init__(self, id: _Optional[int] = ..., position: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., radius: _Optional[float] = ..., velocity: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., desired_velocity: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., destination: _Optional[_Union[Destination, _Mapping]] = ..., follow: _Optional[_Union[Follow, _Mapping]] = ..., flock: _Optional[int] = ..., mass: _Optional[float] = ..., avoidance_priority: _Optional[int] = ..., avoidance_weight: _Optional[float] = ..., correction_velocity_weight: _Optional[float] = ..., maximum_correction_speed: _Optional[float] = ..., layer: _Optional[int] = ..., collision_mask: _Optional[int] = ..., contact_event_mask: _Optional[int] = ..., active: bool = ..., immediate_velocity: bool = ..., direct_control: bool = ..., stable_contact_resolution: bool = ..., z: _Optional[float] = ...) -> None: ...

class Destination(_message.Message):
    __slots__ = ["navigate", "offset", "patrol", "position", "speed", "waypoints", "z"]
    NAVIGATE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    PATROL_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    WAYPOINTS_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    navigate: bool
    offset: _geometry_pb2.Vec2
    patrol: bool
    position: _geometry_pb2.Vec2
    speed: float
    waypoints: _containers.RepeatedCompositeFieldContainer[_geometry_pb2.Vec2]
    z: float
    def __init__(self, position: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., speed: _Optional[float] = ..., waypoints: _Optional[_Iterable[_Union[_geometry_pb2.Vec2, _Mapping]]] = ..., patrol: bool = ..., navigate: bool = ..., offset: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., z: _Optional[float] = ...) -> None: ...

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

class AgentStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
