from throng.v1 import settings_pb2 as _settings_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TickStats(_message.Message):
    __slots__ = ["late_ticks", "lost_seconds", "piled_up", "step_ms"]
    LATE_TICKS_FIELD_NUMBER: _ClassVar[int]
    LOST_SECONDS_FIELD_NUMBER: _ClassVar[int]
    PILED_UP_FIELD_NUMBER: _ClassVar[int]
    STEP_MS_FIELD_NUMBER: _ClassVar[int]
    late_ticks: int
    lost_seconds: float
    piled_up: bool
    step_ms: float
    def __init__(self, step_ms: _Optional[float] = ..., late_ticks: _Optional[int] = ..., lost_seconds: _Optional[float] = ..., piled_up: bool = ...) -> None: ...

class World(_message.Message):
    __slots__ = ["agent_count", "config", "epoch", "hash", "name", "obstacle_count", "paused", "settings_in_force", "stats", "tick"]
    AGENT_COUNT_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    HASH_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OBSTACLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_IN_FORCE_FIELD_NUMBER: _ClassVar[int]
    STATS_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    agent_count: int
    config: WorldConfig
    epoch: int
    hash: str
    name: str
    obstacle_count: int
    paused: bool
    settings_in_force: _settings_pb2.Settings
    stats: TickStats
    tick: int
    def __init__(self, name: _Optional[str] = ..., epoch: _Optional[int] = ..., tick: _Optional[int] = ..., agent_count: _Optional[int] = ..., obstacle_count: _Optional[int] = ..., paused: bool = ..., config: _Optional[_Union[WorldConfig, _Mapping]] = ..., settings_in_force: _Optional[_Union[_settings_pb2.Settings, _Mapping]] = ..., stats: _Optional[_Union[TickStats, _Mapping]] = ..., hash: _Optional[str] = ...) -> None: ...

class WorldConfig(_message.Message):
    __slots__ = ["diagnostics", "manual_step", "max_agents", "max_contact_pairs", "max_flockmates", "max_obstacles", "rewind_ticks", "settings", "tick_rate"]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    MANUAL_STEP_FIELD_NUMBER: _ClassVar[int]
    MAX_AGENTS_FIELD_NUMBER: _ClassVar[int]
    MAX_CONTACT_PAIRS_FIELD_NUMBER: _ClassVar[int]
    MAX_FLOCKMATES_FIELD_NUMBER: _ClassVar[int]
    MAX_OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    REWIND_TICKS_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    TICK_RATE_FIELD_NUMBER: _ClassVar[int]
    diagnostics: bool
    manual_step: bool
    max_agents: int
    max_contact_pairs: int
    max_flockmates: int
    max_obstacles: int
    rewind_ticks: int
    settings: _settings_pb2.Settings
    tick_rate: float
    def __init__(self, tick_rate: _Optional[float] = ..., settings: _Optional[_Union[_settings_pb2.Settings, _Mapping]] = ..., manual_step: bool = ..., diagnostics: bool = ..., max_agents: _Optional[int] = ..., max_obstacles: _Optional[int] = ..., max_contact_pairs: _Optional[int] = ..., max_flockmates: _Optional[int] = ..., rewind_ticks: _Optional[int] = ...) -> None: ...
