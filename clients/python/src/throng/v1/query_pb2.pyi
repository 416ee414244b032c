from throng.v1 import geometry_pb2 as _geometry_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FindPath(_message.Message):
    __slots__ = ["collision_mask", "goal", "layer", "radius", "start"]
    COLLISION_MASK_FIELD_NUMBER: _ClassVar[int]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    collision_mask: int
    goal: _geometry_pb2.Vec2
    layer: int
    radius: float
    start: _geometry_pb2.Vec2
    def __init__(self, start: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., goal: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., radius: _Optional[float] = ..., layer: _Optional[int] = ..., collision_mask: _Optional[int] = ...) -> None: ...

class Hit(_message.Message):
    __slots__ = ["agent", "distance", "normal", "obstacle", "point"]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    NORMAL_FIELD_NUMBER: _ClassVar[int]
    OBSTACLE_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    agent: int
    distance: float
    normal: _geometry_pb2.Vec2
    obstacle: int
    point: _geometry_pb2.Vec2
    def __init__(self, agent: _Optional[int] = ..., obstacle: _Optional[int] = ..., distance: _Optional[float] = ..., point: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., normal: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ...) -> None: ...

class Nearest(_message.Message):
    __slots__ = ["collision_mask", "count", "ignore", "include_obstacles", "layer", "max_distance", "point"]
    COLLISION_MASK_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    IGNORE_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    MAX_DISTANCE_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    collision_mask: int
    count: int
    ignore: _containers.RepeatedScalarFieldContainer[int]
    include_obstacles: bool
    layer: int
    max_distance: float
    point: _geometry_pb2.Vec2
    def __init__(self, point: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., max_distance: _Optional[float] = ..., layer: _Optional[int] = ..., collision_mask: _Optional[int] = ..., count: _Optional[int] = ..., include_obstacles: bool = ..., ignore: _Optional[_Iterable[int]] = ...) -> None: ...

class Overlap(_message.Message):
    __slots__ = ["circle", "collision_mask", "ignore", "include_obstacles", "layer", "max_hits", "rectangle"]
    CIRCLE_FIELD_NUMBER: _ClassVar[int]
    COLLISION_MASK_FIELD_NUMBER: _ClassVar[int]
    IGNORE_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    MAX_HITS_FIELD_NUMBER: _ClassVar[int]
    RECTANGLE_FIELD_NUMBER: _ClassVar[int]
    circle: _geometry_pb2.Circle
    collision_mask: int
    ignore: _containers.RepeatedScalarFieldContainer[int]
    include_obstacles: bool
    layer: int
    max_hits: int
    rectangle: _geometry_pb2.Rectangle
    def __init__(self, circle: _Optional[_Union[_geometry_pb2.Circle, _Mapping]] = ..., rectangle: _Optional[_Union[_geometry_pb2.Rectangle, _Mapping]] = ..., layer: _Optional[int] = ..., collision_mask: _Optional[int] = ..., max_hits: _Optional[int] = ..., include_obstacles: bool = ..., ignore: _Optional[_Iterable[int]] = ...) -> None: ...

class Path(_message.Message):
    __slots__ = ["length", "points", "reached"]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    REACHED_FIELD_NUMBER: _ClassVar[int]
    length: float
    points: _containers.RepeatedCompositeFieldContainer[_geometry_pb2.Vec2]
    reached: bool
    def __init__(self, points: _Optional[_Iterable[_Union[_geometry_pb2.Vec2, _Mapping]]] = ..., length: _Optional[float] = ..., reached: bool = ...) -> None: ...

class Query(_message.Message):
    __slots__ = ["nearest", "overlap", "path", "raycast", "tick"]
    NEAREST_FIELD_NUMBER: _ClassVar[int]
    OVERLAP_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    RAYCAST_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    nearest: Nearest
    overlap: Overlap
    path: FindPath
    raycast: Raycast
    tick: int
    def __init__(self, raycast: _Optional[_Union[Raycast, _Mapping]] = ..., overlap: _Optional[_Union[Overlap, _Mapping]] = ..., nearest: _Optional[_Union[Nearest, _Mapping]] = ..., path: _Optional[_Union[FindPath, _Mapping]] = ..., tick: _Optional[int] = ...) -> None: ...

class QueryBatch(_message.Message):
    __slots__ = ["queries"]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    queries: _containers.RepeatedCompositeFieldContainer[Query]
    def __init__(self, queries: _Optional[_Iterable[_Union[Query, _Mapping]]] = ...) -> None: ...

class QueryBatchResult(_message.Message):
    __slots__ = ["epoch", "results", "tick"]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    epoch: int
    results: _containers.RepeatedCompositeFieldContainer[QueryResult]
    tick: int
    def __init__(self, epoch: _Optional[int] = ..., tick: _Optional[int] = ..., results: _Optional[_Iterable[_Union[QueryResult, _Mapping]]] = ...) -> None: ...

class QueryResult(_message.Message):
    __slots__ = ["hits", "path", "tick", "truncated"]
    HITS_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    hits: _containers.RepeatedCompositeFieldContainer[Hit]
    path: Path
    tick: int
    truncated: bool
    def __init__(self, tick: _Optional[int] = ..., hits: _Optional[_Iterable[_Union[Hit, _Mapping]]] = ..., truncated: bool = ..., path: _Optional[_Union[Path, _Mapping]] = ...) -> None: ...

class Raycast(_message.Message):
    __slots__ = ["collision_mask", "direction", "distance", "ignore", "include_obstacles", "layer", "max_hits", "origin", "radius"]
    COLLISION_MASK_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    IGNORE_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    MAX_HITS_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    collision_mask: int
    direction: _geometry_pb2.Vec2
    distance: float
    ignore: _containers.RepeatedScalarFieldContainer[int]
    include_obstacles: bool
    layer: int
    max_hits: int
    origin: _geometry_pb2.Vec2
    radius: float
    def __init__(self, origin: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., direction: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., distance: _Optional[float] = ..., radius: _Optional[float] = ..., layer: _Optional[int] = ..., collision_mask: _Optional[int] = ..., max_hits: _Optional[int] = ..., include_obstacles: bool = ..., ignore: _Optional[_Iterable[int]] = ...) -> None: ...
