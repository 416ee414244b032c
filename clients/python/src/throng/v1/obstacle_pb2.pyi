from throng.v1 import geometry_pb2 as _geometry_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Bounds(_message.Message):
    __slots__ = ["polygon", "rectangle"]
    POLYGON_FIELD_NUMBER: _ClassVar[int]
    RECTANGLE_FIELD_NUMBER: _ClassVar[int]
    polygon: Polygon
    rectangle: _geometry_pb2.Rectangle
    def __init__(self, rectangle: _Optional[_Union[_geometry_pb2.Rectangle, _Mapping]] = ..., polygon: _Optional[_Union[Polygon, _Mapping]] = ...) -> None: ...

class Hole(_message.Message):
    __slots__ = ["points"]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    points: _containers.RepeatedCompositeFieldContainer[_geometry_pb2.Vec2]
    def __init__(self, points: _Optional[_Iterable[_Union[_geometry_pb2.Vec2, _Mapping]]] = ...) -> None: ...

class Obstacle(_message.Message):
    __slots__ = ["bounds", "circle", "collides_with", "grid", "id", "layer", "polygon", "polyline", "segment", "z"]
    BOUNDS_FIELD_NUMBER: _ClassVar[int]
    CIRCLE_FIELD_NUMBER: _ClassVar[int]
    COLLIDES_WITH_FIELD_NUMBER: _ClassVar[int]
    GRID_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    POLYGON_FIELD_NUMBER: _ClassVar[int]
    POLYLINE_FIELD_NUMBER: _ClassVar[int]
    SEGMENT_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    bounds: Bounds
    circle: _geometry_pb2.Circle
    collides_with: int
    grid: TileGrid
    id: int
    layer: int
    polygon: Polygon
    polyline: Polyline
    segment: Segment
    z: float
    def __init__(self, id: _Optional[int] = ..., layer: _Optional[int] = ..., collides_with: _Optional[int] = ..., circle: _Optional[_Union[_geometry_pb2.Circle, _Mapping]] = ..., segment: _Optional[_Union[Segment, _Mapping]] = ..., polyline: _Optional[_Union[Polyline, _Mapping]] = ..., polygon: _Optional[_Union[Polygon, _Mapping]] = ..., bounds: _Optional[_Union[Bounds, _Mapping]] = ..., grid: _Optional[_Union[TileGrid, _Mapping]] = ..., z: _Optional[float] = ...) -> None: ...

class Polygon(_message.Message):
    __slots__ = ["holes", "points"]
    HOLES_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    holes: _containers.RepeatedCompositeFieldContainer[Hole]
    points: _containers.RepeatedCompositeFieldContainer[_geometry_pb2.Vec2]
    def __init__(self, points: _Optional[_Iterable[_Union[_geometry_pb2.Vec2, _Mapping]]] = ..., holes: _Optional[_Iterable[_Union[Hole, _Mapping]]] = ...) -> None: ...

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

class SetCells(_message.Message):
    __slots__ = ["cells", "column", "columns", "id", "row", "rows", "solid"]
    CELLS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    ROW_FIELD_NUMBER: _ClassVar[int]
    SOLID_FIELD_NUMBER: _ClassVar[int]
    cells: bytes
    column: int
    columns: int
    id: int
    row: int
    rows: int
    solid: bool
    def __init__(self, id: _Optional[int] = ..., column: _Optional[int] = ..., row: _Optional[int] = ..., columns: _Optional[int] = ..., rows: _Optional[int] = ..., solid: bool = ..., cells: _Optional[bytes] = ...) -> None: ...

class TileGrid(_message.Message):
    __slots__ = ["cell_size", "cells", "columns", "lines", "origin", "rows"]
    CELLS_FIELD_NUMBER: _ClassVar[int]
    CELL_SIZE_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    cell_size: _geometry_pb2.Vec2
    cells: bytes
    columns: int
    lines: _containers.RepeatedScalarFieldContainer[str]
    origin: _geometry_pb2.Vec2
    rows: int
    def __init__(self, origin: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., cell_size: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., columns: _Optional[int] = ..., rows: _Optional[int] = ..., cells: _Optional[bytes] = ..., lines: _Optional[_Iterable[str]] = ...) -> None: ...
