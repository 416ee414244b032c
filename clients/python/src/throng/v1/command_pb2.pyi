from throng.v1 import agent_pb2 as _agent_pb2
from throng.v1 import area_pb2 as _area_pb2
from throng.v1 import error_pb2 as _error_pb2
from throng.v1 import flock_pb2 as _flock_pb2
from throng.v1 import geometry_pb2 as _geometry_pb2
from throng.v1 import obstacle_pb2 as _obstacle_pb2
from throng.v1 import settings_pb2 as _settings_pb2
from throng.v1 import travel_pb2 as _travel_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
FORMATION_SHAPE_BOX: FormationShape
FORMATION_SHAPE_KEEP: FormationShape
FORMATION_SHAPE_LINE: FormationShape
FORMATION_SHAPE_UNSPECIFIED: FormationShape
FORMATION_SHAPE_WEDGE: FormationShape

class Build(_message.Message):
    __slots__ = ["agent_layers", "obstacle", "obstacle_layers", "tolerance"]
    AGENT_LAYERS_FIELD_NUMBER: _ClassVar[int]
    OBSTACLE_FIELD_NUMBER: _ClassVar[int]
    OBSTACLE_LAYERS_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    agent_layers: int
    obstacle: _obstacle_pb2.Obstacle
    obstacle_layers: int
    tolerance: float
    def __init__(self, obstacle: _Optional[_Union[_obstacle_pb2.Obstacle, _Mapping]] = ..., obstacle_layers: _Optional[int] = ..., agent_layers: _Optional[int] = ..., tolerance: _Optional[float] = ...) -> None: ...

class Command(_message.Message):
    __slots__ = ["build", "despawn", "displace", "face", "move", "pursue", "put_area", "put_flock", "put_link", "put_obstacle", "remove_area", "remove_flock", "remove_link", "remove_obstacle", "reset_settings", "set_cells", "spawn", "steer", "teleport", "update", "update_settings"]
    BUILD_FIELD_NUMBER: _ClassVar[int]
    DESPAWN_FIELD_NUMBER: _ClassVar[int]
    DISPLACE_FIELD_NUMBER: _ClassVar[int]
    FACE_FIELD_NUMBER: _ClassVar[int]
    MOVE_FIELD_NUMBER: _ClassVar[int]
    PURSUE_FIELD_NUMBER: _ClassVar[int]
    PUT_AREA_FIELD_NUMBER: _ClassVar[int]
    PUT_FLOCK_FIELD_NUMBER: _ClassVar[int]
    PUT_LINK_FIELD_NUMBER: _ClassVar[int]
    PUT_OBSTACLE_FIELD_NUMBER: _ClassVar[int]
    REMOVE_AREA_FIELD_NUMBER: _ClassVar[int]
    REMOVE_FLOCK_FIELD_NUMBER: _ClassVar[int]
    REMOVE_LINK_FIELD_NUMBER: _ClassVar[int]
    REMOVE_OBSTACLE_FIELD_NUMBER: _ClassVar[int]
    RESET_SETTINGS_FIELD_NUMBER: _ClassVar[int]
    SET_CELLS_FIELD_NUMBER: _ClassVar[int]
    SPAWN_FIELD_NUMBER: _ClassVar[int]
    STEER_FIELD_NUMBER: _ClassVar[int]
    TELEPORT_FIELD_NUMBER: _ClassVar[int]
    UPDATE_FIELD_NUMBER: _ClassVar[int]
    UPDATE_SETTINGS_FIELD_NUMBER: _ClassVar[int]
    build: Build
    despawn: Despawn
    displace: Displace
    face: Face
    move: Move
    pursue: Pursuit
    put_area: _area_pb2.Area
    put_flock: _flock_pb2.Flock
    put_link: _area_pb2.Link
    put_obstacle: _obstacle_pb2.Obstacle
    remove_area: RemoveArea
    remove_flock: RemoveFlock
    remove_link: RemoveLink
    remove_obstacle: RemoveObstacle
    reset_settings: ResetSettings
    set_cells: _obstacle_pb2.SetCells
    spawn: _agent_pb2.Agent
    steer: Steer
    teleport: Teleport
    update: _agent_pb2.Agent
    update_settings: _settings_pb2.Settings
    def __init__(self, spawn: _Optional[_Union[_agent_pb2.Agent, _Mapping]] = ..., update: _Optional[_Union[_agent_pb2.Agent, _Mapping]] = ..., teleport: _Optional[_Union[Teleport, _Mapping]] = ..., despawn: _Optional[_Union[Despawn, _Mapping]] = ..., steer: _Optional[_Union[Steer, _Mapping]] = ..., update_settings: _Optional[_Union[_settings_pb2.Settings, _Mapping]] = ..., reset_settings: _Optional[_Union[ResetSettings, _Mapping]] = ..., put_obstacle: _Optional[_Union[_obstacle_pb2.Obstacle, _Mapping]] = ..., remove_obstacle: _Optional[_Union[RemoveObstacle, _Mapping]] = ..., move: _Optional[_Union[Move, _Mapping]] = ..., put_flock: _Optional[_Union[_flock_pb2.Flock, _Mapping]] = ..., remove_flock: _Optional[_Union[RemoveFlock, _Mapping]] = ..., set_cells: _Optional[_Union[_obstacle_pb2.SetCells, _Mapping]] = ..., put_area: _Optional[_Union[_area_pb2.Area, _Mapping]] = ..., remove_area: _Optional[_Union[RemoveArea, _Mapping]] = ..., put_link: _Optional[_Union[_area_pb2.Link, _Mapping]] = ..., remove_link: _Optional[_Union[RemoveLink, _Mapping]] = ..., displace: _Optional[_Union[Displace, _Mapping]] = ..., face: _Optional[_Union[Face, _Mapping]] = ..., pursue: _Optional[_Union[Pursuit, _Mapping]] = ..., build: _Optional[_Union[Build, _Mapping]] = ...) -> None: ...

class CommandBatch(_message.Message):
    __slots__ = ["cancel", "client_id", "commands", "durable", "keep_taps", "sequence", "target_sight", "tick", "travel"]
    CANCEL_FIELD_NUMBER: _ClassVar[int]
    CLIENT_ID_FIELD_NUMBER: _ClassVar[int]
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    DURABLE_FIELD_NUMBER: _ClassVar[int]
    KEEP_TAPS_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    TARGET_SIGHT_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    TRAVEL_FIELD_NUMBER: _ClassVar[int]
    cancel: ScheduleFilter
    client_id: str
    commands: _containers.RepeatedCompositeFieldContainer[Command]
    durable: bool
    keep_taps: bool
    sequence: int
    target_sight: TargetSight
    tick: int
    travel: _travel_pb2.Travel
    def __init__(self, commands: _Optional[_Iterable[_Union[Command, _Mapping]]] = ..., tick: _Optional[int] = ..., client_id: _Optional[str] = ..., sequence: _Optional[int] = ..., durable: bool = ..., cancel: _Optional[_Union[ScheduleFilter, _Mapping]] = ..., keep_taps: bool = ..., target_sight: _Optional[_Union[TargetSight, _Mapping]] = ..., travel: _Optional[_Union[_travel_pb2.Travel, _Mapping]] = ...) -> None: ...

class CommandResult(_message.Message):
    __slots__ = ["applied_tick", "cancelled", "duplicate", "durable", "epoch", "scheduled", "settings", "skipped", "skipped_total", "tick", "travel", "warnings"]
    APPLIED_TICK_FIELD_NUMBER: _ClassVar[int]
    CANCELLED_FIELD_NUMBER: _ClassVar[int]
    DUPLICATE_FIELD_NUMBER: _ClassVar[int]
    DURABLE_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    SCHEDULED_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_TOTAL_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    TRAVEL_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    applied_tick: int
    cancelled: int
    duplicate: bool
    durable: bool
    epoch: int
    scheduled: bool
    settings: _settings_pb2.Settings
    skipped: _containers.RepeatedCompositeFieldContainer[Skipped]
    skipped_total: int
    tick: int
    travel: _travel_pb2.TravelResult
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, epoch: _Optional[int] = ..., tick: _Optional[int] = ..., applied_tick: _Optional[int] = ..., scheduled: bool = ..., duplicate: bool = ..., skipped: _Optional[_Iterable[_Union[Skipped, _Mapping]]] = ..., skipped_total: _Optional[int] = ..., settings: _Optional[_Union[_settings_pb2.Settings, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ..., durable: bool = ..., cancelled: _Optional[int] = ..., travel: _Optional[_Union[_travel_pb2.TravelResult, _Mapping]] = ...) -> None: ...

class Despawn(_message.Message):
    __slots__ = ["id"]
    ID_FIELD_NUMBER: _ClassVar[int]
    id: int
    def __init__(self, id: _Optional[int] = ...) -> None: ...

class Displace(_message.Message):
    __slots__ = ["ids", "offset", "seconds"]
    IDS_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    offset: _geometry_pb2.Vec2
    seconds: float
    def __init__(self, ids: _Optional[_Iterable[int]] = ..., offset: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., seconds: _Optional[float] = ...) -> None: ...

class Face(_message.Message):
    __slots__ = ["agent", "direction", "ids", "while_moving"]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    WHILE_MOVING_FIELD_NUMBER: _ClassVar[int]
    agent: int
    direction: _geometry_pb2.Vec2
    ids: _containers.RepeatedScalarFieldContainer[int]
    while_moving: bool
    def __init__(self, ids: _Optional[_Iterable[int]] = ..., agent: _Optional[int] = ..., direction: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., while_moving: bool = ...) -> None: ...

class Formation(_message.Message):
    __slots__ = ["facing", "shape", "sight_radius", "spacing", "together"]
    FACING_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    SIGHT_RADIUS_FIELD_NUMBER: _ClassVar[int]
    SPACING_FIELD_NUMBER: _ClassVar[int]
    TOGETHER_FIELD_NUMBER: _ClassVar[int]
    facing: _geometry_pb2.Vec2
    shape: FormationShape
    sight_radius: float
    spacing: float
    together: bool
    def __init__(self, shape: _Optional[_Union[FormationShape, str]] = ..., facing: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., spacing: _Optional[float] = ..., together: bool = ..., sight_radius: _Optional[float] = ...) -> None: ...

class Move(_message.Message):
    __slots__ = ["append", "destination", "formation", "ids", "speeds"]
    APPEND_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    FORMATION_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    SPEEDS_FIELD_NUMBER: _ClassVar[int]
    append: bool
    destination: _agent_pb2.Destination
    formation: Formation
    ids: _containers.RepeatedScalarFieldContainer[int]
    speeds: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, ids: _Optional[_Iterable[int]] = ..., destination: _Optional[_Union[_agent_pb2.Destination, _Mapping]] = ..., speeds: _Optional[_Iterable[float]] = ..., formation: _Optional[_Union[Formation, _Mapping]] = ..., append: bool = ...) -> None: ...

class Pursuit(_message.Message):
    __slots__ = ["ids", "pursue", "speeds"]
    IDS_FIELD_NUMBER: _ClassVar[int]
    PURSUE_FIELD_NUMBER: _ClassVar[int]
    SPEEDS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    pursue: _agent_pb2.Pursue
    speeds: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, ids: _Optional[_Iterable[int]] = ..., pursue: _Optional[_Union[_agent_pb2.Pursue, _Mapping]] = ..., speeds: _Optional[_Iterable[float]] = ...) -> None: ...

class RemoveArea(_message.Message):
    __slots__ = ["id"]
    ID_FIELD_NUMBER: _ClassVar[int]
    id: int
    def __init__(self, id: _Optional[int] = ...) -> None: ...

class RemoveFlock(_message.Message):
    __slots__ = ["id"]
    ID_FIELD_NUMBER: _ClassVar[int]
    id: int
    def __init__(self, id: _Optional[int] = ...) -> None: ...

class RemoveLink(_message.Message):
    __slots__ = ["id"]
    ID_FIELD_NUMBER: _ClassVar[int]
    id: int
    def __init__(self, id: _Optional[int] = ...) -> None: ...

class RemoveObstacle(_message.Message):
    __slots__ = ["id"]
    ID_FIELD_NUMBER: _ClassVar[int]
    id: int
    def __init__(self, id: _Optional[int] = ...) -> None: ...

class ResetSettings(_message.Message):
    __slots__ = ["names"]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, names: _Optional[_Iterable[str]] = ...) -> None: ...

class ScheduleFilter(_message.Message):
    __slots__ = ["client_id", "first_tick", "last_tick", "sequence"]
    CLIENT_ID_FIELD_NUMBER: _ClassVar[int]
    FIRST_TICK_FIELD_NUMBER: _ClassVar[int]
    LAST_TICK_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    client_id: str
    first_tick: int
    last_tick: int
    sequence: int
    def __init__(self, first_tick: _Optional[int] = ..., last_tick: _Optional[int] = ..., client_id: _Optional[str] = ..., sequence: _Optional[int] = ...) -> None: ...

class Skipped(_message.Message):
    __slots__ = ["error", "id", "index"]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    error: _error_pb2.Error
    id: int
    index: int
    def __init__(self, index: _Optional[int] = ..., id: _Optional[int] = ..., error: _Optional[_Union[_error_pb2.Error, _Mapping]] = ...) -> None: ...

class Steer(_message.Message):
    __slots__ = ["ids", "velocities"]
    IDS_FIELD_NUMBER: _ClassVar[int]
    VELOCITIES_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    velocities: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, ids: _Optional[_Iterable[int]] = ..., velocities: _Optional[_Iterable[float]] = ...) -> None: ...

class TargetSight(_message.Message):
    __slots__ = ["lookout_ranges", "radius", "vision"]
    LOOKOUT_RANGES_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    VISION_FIELD_NUMBER: _ClassVar[int]
    lookout_ranges: _containers.RepeatedScalarFieldContainer[int]
    radius: float
    vision: _agent_pb2.Vision
    def __init__(self, vision: _Optional[_Union[_agent_pb2.Vision, _Mapping]] = ..., radius: _Optional[float] = ..., lookout_ranges: _Optional[_Iterable[int]] = ...) -> None: ...

class Teleport(_message.Message):
    __slots__ = ["id", "keep_velocity", "position", "z"]
    ID_FIELD_NUMBER: _ClassVar[int]
    KEEP_VELOCITY_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    id: int
    keep_velocity: bool
    position: _geometry_pb2.Vec2
    z: float
    def __init__(self, id: _Optional[int] = ..., position: _Optional[_Union[_geometry_pb2.Vec2, _Mapping]] = ..., keep_velocity: bool = ..., z: _Optional[float] = ...) -> None: ...

class FormationShape(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
