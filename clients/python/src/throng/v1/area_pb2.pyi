from throng.v1 import geometry_pb2 as _geometry_pb2
from throng.v1 import obstacle_pb2 as _obstacle_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Area(_message.Message):
    __slots__ = ["cost", "id", "layers", "polygon", "speed_scale", "z"]
    COST_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    POLYGON_FIELD_NUMBER: _ClassVar[int]
    SPEED_SCALE_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    cost: float
    id: int
    layers: int
    polygon: _obstacle_pb2.Polygon
    speed_scale: float
    z: float
    def __init__(self, id: _Optional[int] = ..., polygon: _Optional[_Union[_obstacle_pb2.Polygon, _Mapping]] = ..., cost: _Optional[float] = ..., speed_scale: _Optional[float] = ..., layers: _Optional[int] = ..., z: _Optional[float] = ...) -> None: ...

class Link(_message.Message):
    __slots__ = ["end", "id", "layers", "seconds", "start", "two_way"]
    END_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    TWO_WAY_FIELD_NUMBER: _ClassVar[int]
    end: _geometry_pb2.Place
    id: int
    layers: int
    seconds: float
    start: _geometry_pb2.Place
    two_way: bool
    def __init__(self, id: _Optional[int] = ..., start: _Optional[_Union[_geometry_pb2.Place, _Mapping]] = ..., end: _Optional[_Union[_geometry_pb2.Place, _Mapping]] = ..., seconds: _Optional[float] = ..., two_way: bool = ..., layers: _Optional[int] = ...) -> None: ...
