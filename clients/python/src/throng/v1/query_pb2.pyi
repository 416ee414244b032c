from throng.v1 import agent_pb2 as _agent_pb2
from throng.v1 import area_pb2 as _area_pb2
from throng.v1 import geometry_pb2 as _geometry_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AgentFilter(_message.Message):
    __slots__ = ["enemies_of", "layers", "teams"]
    ENEMIES_OF_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    TEAMS_FIELD_NUMBER: _ClassVar[int]
    enemies_of: int
    layers: int
    teams: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, layers: _Optional[int] = ..., teams: _Optional[_Iterable[int]] = ..., enemies_of: _Optional[int] = ...) -> None: ...

class AgentRoute(_message.Message):
    __slots__ = ["agent"]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    agent: int
    def __init__(self, agent: _Optional[int] = ...) -> None: ...

class AreasAndLinks(_message.Message):
    __slots__ = ["circle", "clip"]
    CIRCLE_FIELD_NUMBER: _ClassVar[int]
    CLIP_FIELD_NUMBER: _ClassVar[int]
    circle: _geometry_pb2.Circle
    clip: bool
    def __init__(self, circle: _Optional[_Union[_geometry_pb2.Circle, _Mapping]] = ..., clip: bool = ...) -> None: ...

class Enemies(_message.Message):
    __slots__ = ["distances", "ids"]
    DISTANCES_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    distances: _containers.RepeatedScalarFieldContainer[float]
    ids: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, ids: _Optional[_Iterable[int]] = ..., distances: _Optional[_Iterable[float]] = ...) -> None: ...

class FindPath(_message.Message):
    __slots__ = ["collision_mask", "goal", "goal_z", "layer", "radius", "speed", "start", "start_z"]
    COLLISION_MASK_FIELD_NUMBER: _ClassVar[int]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    GOAL_Z_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    START_Z_FIELD_NUMBER: _ClassVar[int]
    collision_mask: int
    goal: _geometry_pb2.Vec2
    goal_z: float
    layer: int
    radius: float
    speed: float
    start: _geometry_pb2.Vec2
    start_z: float
    def __init__(self, start: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., goal: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., radius: _Optional[float] = ..., layer: _Optional[int] = ..., collision_mask: _Optional[int] = ..., start_z: _Optional[float] = ..., goal_z: _Optional[float] = ..., speed: _Optional[float] = ...) -> None: ...

class FreePlace(_message.Message):
    __slots__ = ["collision_mask", "layer", "max_distance", "near", "radius"]
    COLLISION_MASK_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    MAX_DISTANCE_FIELD_NUMBER: _ClassVar[int]
    NEAR_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    collision_mask: int
    layer: int
    max_distance: float
    near: _geometry_pb2.Place
    radius: float
    def __init__(self, near: _Optional[_Union[_geometry_pb2.Place, _Mapping]] = ..., max_distance: _Optional[float] = ..., radius: _Optional[float] = ..., layer: _Optional[int] = ..., collision_mask: _Optional[int] = ...) -> None: ...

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

class LineOfSight(_message.Message):
    __slots__ = ["blocked_by", "from_agent", "from_point", "to_agent", "to_point"]
    BLOCKED_BY_FIELD_NUMBER: _ClassVar[int]
    FROM_AGENT_FIELD_NUMBER: _ClassVar[int]
    FROM_POINT_FIELD_NUMBER: _ClassVar[int]
    TO_AGENT_FIELD_NUMBER: _ClassVar[int]
    TO_POINT_FIELD_NUMBER: _ClassVar[int]
    blocked_by: int
    from_agent: int
    from_point: _geometry_pb2.Place
    to_agent: int
    to_point: _geometry_pb2.Vec2
    def __init__(self, from_agent: _Optional[int] = ..., from_point: _Optional[_Union[_geometry_pb2.Place, _Mapping]] = ..., to_agent: _Optional[int] = ..., to_point: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., blocked_by: _Optional[int] = ...) -> None: ...

class LinkTaken(_message.Message):
    __slots__ = ["id", "point"]
    ID_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    id: int
    point: int
    def __init__(self, point: _Optional[int] = ..., id: _Optional[int] = ...) -> None: ...

class MeshAround(_message.Message):
    __slots__ = ["collision_mask", "distance", "layer", "near", "radius"]
    COLLISION_MASK_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    NEAR_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    collision_mask: int
    distance: float
    layer: int
    near: _geometry_pb2.Place
    radius: float
    def __init__(self, near: _Optional[_Union[_geometry_pb2.Place, _Mapping]] = ..., distance: _Optional[float] = ..., radius: _Optional[float] = ..., layer: _Optional[int] = ..., collision_mask: _Optional[int] = ...) -> None: ...

class NavigationMesh(_message.Message):
    __slots__ = ["gates", "portals", "tiles", "triangles"]
    GATES_FIELD_NUMBER: _ClassVar[int]
    PORTALS_FIELD_NUMBER: _ClassVar[int]
    TILES_FIELD_NUMBER: _ClassVar[int]
    TRIANGLES_FIELD_NUMBER: _ClassVar[int]
    gates: _containers.RepeatedScalarFieldContainer[float]
    portals: _containers.RepeatedScalarFieldContainer[float]
    tiles: _containers.RepeatedScalarFieldContainer[float]
    triangles: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, triangles: _Optional[_Iterable[float]] = ..., tiles: _Optional[_Iterable[float]] = ..., gates: _Optional[_Iterable[float]] = ..., portals: _Optional[_Iterable[float]] = ...) -> None: ...

class Nearest(_message.Message):
    __slots__ = ["collision_mask", "count", "filter", "ignore", "include_obstacles", "layer", "max_distance", "point", "z"]
    COLLISION_MASK_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    IGNORE_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    MAX_DISTANCE_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    collision_mask: int
    count: int
    filter: AgentFilter
    ignore: _containers.RepeatedScalarFieldContainer[int]
    include_obstacles: bool
    layer: int
    max_distance: float
    point: _geometry_pb2.Vec2
    z: float
    def __init__(self, point: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., max_distance: _Optional[float] = ..., layer: _Optional[int] = ..., collision_mask: _Optional[int] = ..., count: _Optional[int] = ..., include_obstacles: bool = ..., ignore: _Optional[_Iterable[int]] = ..., z: _Optional[float] = ..., filter: _Optional[_Union[AgentFilter, _Mapping]] = ...) -> None: ...

class NearestEnemy(_message.Message):
    __slots__ = ["agents", "blocked_by", "in_sight", "layers", "max_distance", "same_floor"]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_BY_FIELD_NUMBER: _ClassVar[int]
    IN_SIGHT_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    MAX_DISTANCE_FIELD_NUMBER: _ClassVar[int]
    SAME_FLOOR_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedScalarFieldContainer[int]
    blocked_by: int
    in_sight: bool
    layers: int
    max_distance: float
    same_floor: bool
    def __init__(self, agents: _Optional[_Iterable[int]] = ..., max_distance: _Optional[float] = ..., layers: _Optional[int] = ..., in_sight: bool = ..., blocked_by: _Optional[int] = ..., same_floor: bool = ...) -> None: ...

class Overlap(_message.Message):
    __slots__ = ["circle", "collision_mask", "filter", "ignore", "include_obstacles", "layer", "max_hits", "rectangle", "sector", "z"]
    CIRCLE_FIELD_NUMBER: _ClassVar[int]
    COLLISION_MASK_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    IGNORE_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    MAX_HITS_FIELD_NUMBER: _ClassVar[int]
    RECTANGLE_FIELD_NUMBER: _ClassVar[int]
    SECTOR_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    circle: _geometry_pb2.Circle
    collision_mask: int
    filter: AgentFilter
    ignore: _containers.RepeatedScalarFieldContainer[int]
    include_obstacles: bool
    layer: int
    max_hits: int
    rectangle: _geometry_pb2.Rectangle
    sector: Sector
    z: float
    def __init__(self, circle: _Optional[_Union[_geometry_pb2.Circle, _Mapping]] = ..., rectangle: _Optional[_Union[_geometry_pb2.Rectangle, _Mapping]] = ..., sector: _Optional[_Union[Sector, _Mapping]] = ..., layer: _Optional[int] = ..., collision_mask: _Optional[int] = ..., max_hits: _Optional[int] = ..., include_obstacles: bool = ..., ignore: _Optional[_Iterable[int]] = ..., z: _Optional[float] = ..., filter: _Optional[_Union[AgentFilter, _Mapping]] = ...) -> None: ...

class Path(_message.Message):
    __slots__ = ["heights", "length", "links", "points", "reached"]
    HEIGHTS_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    REACHED_FIELD_NUMBER: _ClassVar[int]
    heights: _containers.RepeatedScalarFieldContainer[float]
    length: float
    links: _containers.RepeatedCompositeFieldContainer[LinkTaken]
    points: _containers.RepeatedCompositeFieldContainer[_geometry_pb2.Vec2]
    reached: bool
    def __init__(self, points: _Optional[_Iterable[_Union[_geometry_pb2.Vec2, _Mapping]]] = ..., length: _Optional[float] = ..., reached: bool = ..., heights: _Optional[_Iterable[float]] = ..., links: _Optional[_Iterable[_Union[LinkTaken, _Mapping]]] = ...) -> None: ...

class Query(_message.Message):
    __slots__ = ["areas_and_links", "free_place", "line_of_sight", "mesh", "nearest", "nearest_enemy", "overlap", "path", "random_place", "raycast", "route", "tick"]
    AREAS_AND_LINKS_FIELD_NUMBER: _ClassVar[int]
    FREE_PLACE_FIELD_NUMBER: _ClassVar[int]
    LINE_OF_SIGHT_FIELD_NUMBER: _ClassVar[int]
    MESH_FIELD_NUMBER: _ClassVar[int]
    NEAREST_ENEMY_FIELD_NUMBER: _ClassVar[int]
    NEAREST_FIELD_NUMBER: _ClassVar[int]
    OVERLAP_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    RANDOM_PLACE_FIELD_NUMBER: _ClassVar[int]
    RAYCAST_FIELD_NUMBER: _ClassVar[int]
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    areas_and_links: AreasAndLinks
    free_place: FreePlace
    line_of_sight: LineOfSight
    mesh: MeshAround
    nearest: Nearest
    nearest_enemy: NearestEnemy
    overlap: Overlap
    path: FindPath
    random_place: RandomPlace
    raycast: Raycast
    route: AgentRoute
    tick: int
    def __init__(self, raycast: _Optional[_Union[Raycast, _Mapping]] = ..., overlap: _Optional[_Union[Overlap, _Mapping]] = ..., nearest: _Optional[_Union[Nearest, _Mapping]] = ..., path: _Optional[_Union[FindPath, _Mapping]] = ..., free_place: _Optional[_Union[FreePlace, _Mapping]] = ..., random_place: _Optional[_Union[RandomPlace, _Mapping]] = ..., mesh: _Optional[_Union[MeshAround, _Mapping]] = ..., route: _Optional[_Union[AgentRoute, _Mapping]] = ..., areas_and_links: _Optional[_Union[AreasAndLinks, _Mapping]] = ..., nearest_enemy: _Optional[_Union[NearestEnemy, _Mapping]] = ..., line_of_sight: _Optional[_Union[LineOfSight, _Mapping]] = ..., tick: _Optional[int] = ...) -> None: ...

class QueryBatch(_message.Message):
    __slots__ = ["in_chunks", "queries", "vision"]
    IN_CHUNKS_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    VISION_FIELD_NUMBER: _ClassVar[int]
    in_chunks: bool
    queries: _containers.RepeatedCompositeFieldContainer[Query]
    vision: _agent_pb2.Vision
    def __init__(self, queries: _Optional[_Iterable[_Union[Query, _Mapping]]] = ..., vision: _Optional[_Union[_agent_pb2.Vision, _Mapping]] = ..., in_chunks: bool = ...) -> None: ...

class QueryBatchResult(_message.Message):
    __slots__ = ["epoch", "more", "results", "tick"]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    epoch: int
    more: bool
    results: _containers.RepeatedCompositeFieldContainer[QueryResult]
    tick: int
    def __init__(self, epoch: _Optional[int] = ..., tick: _Optional[int] = ..., results: _Optional[_Iterable[_Union[QueryResult, _Mapping]]] = ..., more: bool = ...) -> None: ...

class QueryResult(_message.Message):
    __slots__ = ["areas", "enemies", "hits", "links", "mesh", "path", "place", "tick", "truncated", "visible"]
    AREAS_FIELD_NUMBER: _ClassVar[int]
    ENEMIES_FIELD_NUMBER: _ClassVar[int]
    HITS_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    MESH_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    VISIBLE_FIELD_NUMBER: _ClassVar[int]
    areas: _containers.RepeatedCompositeFieldContainer[_area_pb2.Area]
    enemies: Enemies
    hits: _containers.RepeatedCompositeFieldContainer[Hit]
    links: _containers.RepeatedCompositeFieldContainer[_area_pb2.Link]
    mesh: NavigationMesh
    path: Path
    place: _geometry_pb2.Place
    tick: int
    truncated: bool
    visible: bool
    def __init__(self, tick: _Optional[int] = ..., hits: _Optional[_Iterable[_Union[Hit, _Mapping]]] = ..., truncated: bool = ..., path: _Optional[_Union[Path, _Mapping]] = ..., place: _Optional[_Union[_geometry_pb2.Place, _Mapping]] = ..., mesh: _Optional[_Union[NavigationMesh, _Mapping]] = ..., areas: _Optional[_Iterable[_Union[_area_pb2.Area, _Mapping]]] = ..., links: _Optional[_Iterable[_Union[_area_pb2.Link, _Mapping]]] = ..., enemies: _Optional[_Union[Enemies, _Mapping]] = ..., visible: bool = ...) -> None: ...

class RandomPlace(_message.Message):
    __slots__ = ["collision_mask", "distance", "layer", "near", "radius", "seed"]
    COLLISION_MASK_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    NEAR_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    collision_mask: int
    distance: float
    layer: int
    near: _geometry_pb2.Place
    radius: float
    seed: int
    def __init__(self, near: _Optional[_Union[_geometry_pb2.Place, _Mapping]] = ..., distance: _Optional[float] = ..., radius: _Optional[float] = ..., seed: _Optional[int] = ..., layer: _Optional[int] = ..., collision_mask: _Optional[int] = ...) -> None: ...

class Raycast(_message.Message):
    __slots__ = ["collision_mask", "direction", "distance", "filter", "ignore", "include_obstacles", "layer", "max_hits", "origin", "radius", "z"]
    COLLISION_MASK_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    IGNORE_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    LAYER_FIELD_NUMBER: _ClassVar[int]
    MAX_HITS_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    collision_mask: int
    direction: _geometry_pb2.Vec2
    distance: float
    filter: AgentFilter
    ignore: _containers.RepeatedScalarFieldContainer[int]
    include_obstacles: bool
    layer: int
    max_hits: int
    origin: _geometry_pb2.Vec2
    radius: float
    z: float
    def __init__(self, origin: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., direction: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., distance: _Optional[float] = ..., radius: _Optional[float] = ..., layer: _Optional[int] = ..., collision_mask: _Optional[int] = ..., max_hits: _Optional[int] = ..., include_obstacles: bool = ..., ignore: _Optional[_Iterable[int]] = ..., z: _Optional[float] = ..., filter: _Optional[_Union[AgentFilter, _Mapping]] = ...) -> None: ...

class Sector(_message.Message):
    __slots__ = ["center", "direction", "half_angle", "radius"]
    CENTER_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    HALF_ANGLE_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    center: _geometry_pb2.Vec2
    direction: _geometry_pb2.Vec2
    half_angle: float
    radius: float
    def __init__(self, center: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., radius: _Optional[float] = ..., direction: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., half_angle: _Optional[float] = ...) -> None: ...
