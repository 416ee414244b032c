from throng.v1 import ground_pb2 as _ground_pb2
from throng.v1 import settings_pb2 as _settings_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
TRANSFER_STAGE_ARRIVING: TransferStage
TRANSFER_STAGE_GONE: TransferStage
TRANSFER_STAGE_LEAVING: TransferStage
TRANSFER_STAGE_UNSPECIFIED: TransferStage

class StorageStatus(_message.Message):
    __slots__ = ["durable_tick", "error"]
    DURABLE_TICK_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    durable_tick: int
    error: str
    def __init__(self, durable_tick: _Optional[int] = ..., error: _Optional[str] = ...) -> None: ...

class TickStats(_message.Message):
    __slots__ = ["awaiting_routes", "late_ticks", "lost_seconds", "memory_bytes", "piled_up", "step_ms"]
    AWAITING_ROUTES_FIELD_NUMBER: _ClassVar[int]
    LATE_TICKS_FIELD_NUMBER: _ClassVar[int]
    LOST_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BYTES_FIELD_NUMBER: _ClassVar[int]
    PILED_UP_FIELD_NUMBER: _ClassVar[int]
    STEP_MS_FIELD_NUMBER: _ClassVar[int]
    awaiting_routes: int
    late_ticks: int
    lost_seconds: float
    memory_bytes: int
    piled_up: bool
    step_ms: float
    def __init__(self, step_ms: _Optional[float] = ..., late_ticks: _Optional[int] = ..., lost_seconds: _Optional[float] = ..., piled_up: bool = ..., awaiting_routes: _Optional[int] = ..., memory_bytes: _Optional[int] = ...) -> None: ...

class Transfer(_message.Message):
    __slots__ = ["destination", "id", "stage"]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    destination: str
    id: int
    stage: TransferStage
    def __init__(self, id: _Optional[int] = ..., stage: _Optional[_Union[TransferStage, str]] = ..., destination: _Optional[str] = ...) -> None: ...

class World(_message.Message):
    __slots__ = ["agent_count", "area_count", "config", "epoch", "failure", "ground_triangle_count", "hash", "link_count", "name", "obstacle_count", "paused", "server", "settings_in_force", "stats", "storage", "tick", "transfer"]
    AGENT_COUNT_FIELD_NUMBER: _ClassVar[int]
    AREA_COUNT_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    GROUND_TRIANGLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    HASH_FIELD_NUMBER: _ClassVar[int]
    LINK_COUNT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OBSTACLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    SERVER_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_IN_FORCE_FIELD_NUMBER: _ClassVar[int]
    STATS_FIELD_NUMBER: _ClassVar[int]
    STORAGE_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    TRANSFER_FIELD_NUMBER: _ClassVar[int]
    agent_count: int
    area_count: int
    config: WorldConfig
    epoch: int
    failure: str
    ground_triangle_count: int
    hash: str
    link_count: int
    name: str
    obstacle_count: int
    paused: bool
    server: str
    settings_in_force: _settings_pb2.Settings
    stats: TickStats
    storage: StorageStatus
    tick: int
    transfer: Transfer
    def __init__(self, name: _Optional[str] = ..., epoch: _Optional[int] = ..., tick: _Optional[int] = ..., agent_count: _Optional[int] = ..., obstacle_count: _Optional[int] = ..., paused: bool = ..., config: _Optional[_Union[WorldConfig, _Mapping]] = ..., settings_in_force: _Optional[_Union[_settings_pb2.Settings, _Mapping]] = ..., stats: _Optional[_Union[TickStats, _Mapping]] = ..., hash: _Optional[str] = ..., storage: _Optional[_Union[StorageStatus, _Mapping]] = ..., transfer: _Optional[_Union[Transfer, _Mapping]] = ..., failure: _Optional[str] = ..., server: _Optional[str] = ..., area_count: _Optional[int] = ..., link_count: _Optional[int] = ..., ground_triangle_count: _Optional[int] = ...) -> None: ...

class WorldConfig(_message.Message):
    __slots__ = ["diagnostics", "ground", "idle_timeout_seconds", "input_timeout_seconds", "manual_step", "max_agents", "max_contact_pairs", "max_flockmates", "max_obstacles", "max_route_bytes", "record", "rewind_ticks", "route_work", "settings", "tick_rate", "y_down"]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    GROUND_FIELD_NUMBER: _ClassVar[int]
    IDLE_TIMEOUT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    INPUT_TIMEOUT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MANUAL_STEP_FIELD_NUMBER: _ClassVar[int]
    MAX_AGENTS_FIELD_NUMBER: _ClassVar[int]
    MAX_CONTACT_PAIRS_FIELD_NUMBER: _ClassVar[int]
    MAX_FLOCKMATES_FIELD_NUMBER: _ClassVar[int]
    MAX_OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    MAX_ROUTE_BYTES_FIELD_NUMBER: _ClassVar[int]
    RECORD_FIELD_NUMBER: _ClassVar[int]
    REWIND_TICKS_FIELD_NUMBER: _ClassVar[int]
    ROUTE_WORK_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    TICK_RATE_FIELD_NUMBER: _ClassVar[int]
    Y_DOWN_FIELD_NUMBER: _ClassVar[int]
    diagnostics: bool
    ground: _ground_pb2.GroundSettings
    idle_timeout_seconds: float
    input_timeout_seconds: float
    manual_step: bool
    max_agents: int
    max_contact_pairs: int
    max_flockmates: int
    max_obstacles: int
    max_route_bytes: int
    record: bool
    rewind_ticks: int
    route_work: int
    settings: _settings_pb2.Settings
    tick_rate: float
    y_down: bool
    def __init__(self, tick_rate: _Optional[float] = ..., settings: _Optional[_Union[_settings_pb2.Settings, _Mapping]] = ..., manual_step: bool = ..., diagnostics: bool = ..., max_agents: _Optional[int] = ..., max_obstacles: _Optional[int] = ..., max_contact_pairs: _Optional[int] = ..., max_flockmates: _Optional[int] = ..., rewind_ticks: _Optional[int] = ..., record: bool = ..., route_work: _Optional[int] = ..., max_route_bytes: _Optional[int] = ..., y_down: bool = ..., idle_timeout_seconds: _Optional[float] = ..., ground: _Optional[_Union[_ground_pb2.GroundSettings, _Mapping]] = ..., input_timeout_seconds: _Optional[float] = ...) -> None: ...

class TransferStage(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
