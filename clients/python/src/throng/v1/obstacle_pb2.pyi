from throng.v1 import geometry_pb2 as _geometry_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Obstacle(_message.Message):
    __slots__ = ["circle", "collides_with", "id", "layer", "polygon", "polyline", "segment"]
    CIRCLE_FIELD_NUMBER: _ClassVar[int]
    COLLIDES_WITH_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    POLYGON_FIELD_NUMBER: _ClassVar[int]
    POLYLINE_FIELD_NUMBER: _ClassVar[int]
    SEGMENT_FIELD_NUMBER: _ClassVar[int]
    circle: _geometry_pb2.Circle
    collides_with: int
    id: int
    layer: int
    polygon: Polygon
    polyline: Polyline
    segment: Segment
    def __init__(self, id: _Optional[int] = ..., layer: _Optional[int] = ..., collides_with: _Optional[int] = ..., circle: _Optional[_Union[_geometry_pb2.Circle, _Mapping]] = ..., segment: _Optional[_Union[Segment, _Mapping]] = ..., polyline: _Optional[_Union[Polyline, _Mapping]] = ..., polygon: _Optional[_Union[Polygon, _Mapping]] = ...) -> None: ...

class Polygon(_message.Message):
    __slots__ = ["points"]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    points: _containers.RepeatedCompositeFieldContainer[_geometry_pb2.Vec2]
    def __init__(self, points: _Optional[_Iterable[_Union[_geometry_pb2.Vec2, _Mapping]]] = ...) -> None: ...

class Polyline(_message.Message):
    __slots__ = ["points", "radius"]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    points: _containers.RepeatedCompositeFieldContainer[_geometry_pb2.Vec2]
    radius: float
    def __init__(self, points: _Optional[_Iterable[_Union[_geometry_pb2.Vec2, _Mapping]]] = ..., radius: _Optional[float] = ...) -> None: ...

class Segment(_message.Message):
    __slots__ = ["a", "b", "radius"]
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    a: _geometry_pb2.Vec2
    b: _geometry_pb2.Vec2
    radius: float
    def __init__(self, a: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., b: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., radius: _Optional[float] = ...) -> None: ...
