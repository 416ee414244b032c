from throng.v1 import geometry_pb2 as _geometry_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Alignment(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class Avoidance(_message.Message):
    __slots__ = ["radius"]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    radius: float
    def __init__(self, radius: _Optional[float] = ...) -> None: ...

class Behavior(_message.Message):
    __slots__ = ["alignment", "avoidance", "cohesion", "composite", "flee", "seek", "stay_in_radius", "weight"]
    ALIGNMENT_FIELD_NUMBER: _ClassVar[int]
    AVOIDANCE_FIELD_NUMBER: _ClassVar[int]
    COHESION_FIELD_NUMBER: _ClassVar[int]
    COMPOSITE_FIELD_NUMBER: _ClassVar[int]
    FLEE_FIELD_NUMBER: _ClassVar[int]
    SEEK_FIELD_NUMBER: _ClassVar[int]
    STAY_IN_RADIUS_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    alignment: Alignment
    avoidance: Avoidance
    cohesion: Cohesion
    composite: Composite
    flee: Flee
    seek: Seek
    stay_in_radius: StayInRadius
    weight: float
    def __init__(self, weight: _Optional[float] = ..., composite: _Optional[_Union[Composite, _Mapping]] = ..., cohesion: _Optional[_Union[Cohesion, _Mapping]] = ..., alignment: _Optional[_Union[Alignment, _Mapping]] = ..., avoidance: _Optional[_Union[Avoidance, _Mapping]] = ..., stay_in_radius: _Optional[_Union[StayInRadius, _Mapping]] = ..., seek: _Optional[_Union[Seek, _Mapping]] = ..., flee: _Optional[_Union[Flee, _Mapping]] = ...) -> None: ...

class Cohesion(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class Composite(_message.Message):
    __slots__ = ["behaviors"]
    BEHAVIORS_FIELD_NUMBER: _ClassVar[int]
    behaviors: _containers.RepeatedCompositeFieldContainer[Behavior]
    def __init__(self, behaviors: _Optional[_Iterable[_Union[Behavior, _Mapping]]] = ...) -> None: ...

class Flee(_message.Message):
    __slots__ = ["position", "radius"]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    position: _geometry_pb2.Vec2
    radius: float
    def __init__(self, position: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., radius: _Optional[float] = ...) -> None: ...

class Flock(_message.Message):
    __slots__ = ["behaviors", "id", "neighbor_radius", "speed"]
    BEHAVIORS_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    NEIGHBOR_RADIUS_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    behaviors: _containers.RepeatedCompositeFieldContainer[Behavior]
    id: int
    neighbor_radius: float
    speed: float
    def __init__(self, id: _Optional[int] = ..., neighbor_radius: _Optional[float] = ..., speed: _Optional[float] = ..., behaviors: _Optional[_Iterable[_Union[Behavior, _Mapping]]] = ...) -> None: ...

class Seek(_message.Message):
    __slots__ = ["position"]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    position: _geometry_pb2.Vec2
    def __init__(self, position: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ...) -> None: ...

class StayInRadius(_message.Message):
    __slots__ = ["center", "radius"]
    CENTER_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    center: _geometry_pb2.Vec2
    radius: float
    def __init__(self, center: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., radius: _Optional[float] = ...) -> None: ...
