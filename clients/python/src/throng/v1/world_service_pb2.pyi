from throng.v1 import scenario_pb2 as _scenario_pb2
from throng.v1 import travel_pb2 as _travel_pb2
from throng.v1 import world_pb2 as _world_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CloneWorldRequest(_message.Message):
    __slots__ = ["idle_timeout_seconds", "name", "paused", "world"]
    IDLE_TIMEOUT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    idle_timeout_seconds: float
    name: str
    paused: bool
    world: str
    def __init__(self, world: _Optional[str] = ..., name: _Optional[str] = ..., idle_timeout_seconds: _Optional[float] = ..., paused: bool = ...) -> None: ...

class CloneWorldResponse(_message.Message):
    __slots__ = ["world"]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    world: _world_pb2.World
    def __init__(self, world: _Optional[_Union[_world_pb2.World, _Mapping]] = ...) -> None: ...

class CreateWorldRequest(_message.Message):
    __slots__ = ["config", "paused", "world"]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    config: _world_pb2.WorldConfig
    paused: bool
    world: str
    def __init__(self, world: _Optional[str] = ..., config: _Optional[_Union[_world_pb2.WorldConfig, _Mapping]] = ..., paused: bool = ...) -> None: ...

class CreateWorldResponse(_message.Message):
    __slots__ = ["warnings", "world"]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    world: _world_pb2.World
    def __init__(self, world: _Optional[_Union[_world_pb2.World, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class DeleteWorldRequest(_message.Message):
    __slots__ = ["world"]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    world: str
    def __init__(self, world: _Optional[str] = ...) -> None: ...

class DeleteWorldResponse(_message.Message):
    __slots__ = ["epoch", "tick"]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    epoch: int
    tick: int
    def __init__(self, epoch: _Optional[int] = ..., tick: _Optional[int] = ...) -> None: ...

class ExportSnapshotRequest(_message.Message):
    __slots__ = ["world"]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    world: str
    def __init__(self, world: _Optional[str] = ...) -> None: ...

class ExportSnapshotResponse(_message.Message):
    __slots__ = ["data", "epoch", "tick"]
    DATA_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    epoch: int
    tick: int
    def __init__(self, epoch: _Optional[int] = ..., tick: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...

class GetServerInfoRequest(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class GetServerInfoResponse(_message.Message):
    __slots__ = ["limits", "simd", "simulation_version", "stores_worlds", "threads", "version"]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    SIMD_FIELD_NUMBER: _ClassVar[int]
    SIMULATION_VERSION_FIELD_NUMBER: _ClassVar[int]
    STORES_WORLDS_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    limits: ServerLimits
    simd: str
    simulation_version: int
    stores_worlds: bool
    threads: int
    version: str
    def __init__(self, version: _Optional[str] = ..., simulation_version: _Optional[int] = ..., simd: _Optional[str] = ..., threads: _Optional[int] = ..., limits: _Optional[_Union[ServerLimits, _Mapping]] = ..., stores_worlds: bool = ...) -> None: ...

class GetWorldRequest(_message.Message):
    __slots__ = ["include_hash", "world"]
    INCLUDE_HASH_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    include_hash: bool
    world: str
    def __init__(self, world: _Optional[str] = ..., include_hash: bool = ...) -> None: ...

class GetWorldResponse(_message.Message):
    __slots__ = ["world"]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    world: _world_pb2.World
    def __init__(self, world: _Optional[_Union[_world_pb2.World, _Mapping]] = ...) -> None: ...

class ImportSnapshotRequest(_message.Message):
    __slots__ = ["data", "paused", "world"]
    DATA_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    paused: bool
    world: str
    def __init__(self, world: _Optional[str] = ..., data: _Optional[bytes] = ..., paused: bool = ...) -> None: ...

class ImportSnapshotResponse(_message.Message):
    __slots__ = ["world"]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    world: _world_pb2.World
    def __init__(self, world: _Optional[_Union[_world_pb2.World, _Mapping]] = ...) -> None: ...

class ListDeparturesRequest(_message.Message):
    __slots__ = ["page_token", "ticket", "world"]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TICKET_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    page_token: str
    ticket: _travel_pb2.Ticket
    world: str
    def __init__(self, world: _Optional[str] = ..., ticket: _Optional[_Union[_travel_pb2.Ticket, _Mapping]] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListDeparturesResponse(_message.Message):
    __slots__ = ["departures", "next_page_token"]
    DEPARTURES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    departures: _containers.RepeatedCompositeFieldContainer[_travel_pb2.Departure]
    next_page_token: str
    def __init__(self, departures: _Optional[_Iterable[_Union[_travel_pb2.Departure, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListWorldsRequest(_message.Message):
    __slots__ = ["page_size", "page_token"]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListWorldsResponse(_message.Message):
    __slots__ = ["next_page_token", "unreachable", "worlds"]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    UNREACHABLE_FIELD_NUMBER: _ClassVar[int]
    WORLDS_FIELD_NUMBER: _ClassVar[int]
    next_page_token: str
    unreachable: _containers.RepeatedScalarFieldContainer[str]
    worlds: _containers.RepeatedCompositeFieldContainer[_world_pb2.World]
    def __init__(self, worlds: _Optional[_Iterable[_Union[_world_pb2.World, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., unreachable: _Optional[_Iterable[str]] = ...) -> None: ...

class LoadScenarioRequest(_message.Message):
    __slots__ = ["more", "part", "paused", "world"]
    MORE_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    more: bool
    part: _scenario_pb2.Scenario
    paused: bool
    world: str
    def __init__(self, world: _Optional[str] = ..., part: _Optional[_Union[_scenario_pb2.Scenario, _Mapping]] = ..., paused: bool = ..., more: bool = ...) -> None: ...

class LoadScenarioResponse(_message.Message):
    __slots__ = ["warnings", "world"]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    world: _world_pb2.World
    def __init__(self, world: _Optional[_Union[_world_pb2.World, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class ServerLimits(_message.Message):
    __slots__ = ["max_agents", "max_batch_commands", "max_batch_queries", "max_catch_up_ticks", "max_contact_pairs", "max_departures", "max_flockmates", "max_guest_bytes", "max_history_events", "max_history_ticks", "max_message_bytes", "max_obstacles", "max_player_requests_per_second", "max_player_streams", "max_player_work_per_second", "max_query_hits", "max_query_work", "max_queued_bytes", "max_queued_commands", "max_remembered_clients", "max_requests_per_second", "max_rewind_ticks", "max_route_bytes", "max_route_work", "max_schedule_ticks", "max_step_ticks", "max_streams", "max_unsaved_bytes", "max_upload_bytes", "max_view_agents", "max_viewer_streams", "max_world_megabytes", "max_worlds"]
    MAX_AGENTS_FIELD_NUMBER: _ClassVar[int]
    MAX_BATCH_COMMANDS_FIELD_NUMBER: _ClassVar[int]
    MAX_BATCH_QUERIES_FIELD_NUMBER: _ClassVar[int]
    MAX_CATCH_UP_TICKS_FIELD_NUMBER: _ClassVar[int]
    MAX_CONTACT_PAIRS_FIELD_NUMBER: _ClassVar[int]
    MAX_DEPARTURES_FIELD_NUMBER: _ClassVar[int]
    MAX_FLOCKMATES_FIELD_NUMBER: _ClassVar[int]
    MAX_GUEST_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_HISTORY_EVENTS_FIELD_NUMBER: _ClassVar[int]
    MAX_HISTORY_TICKS_FIELD_NUMBER: _ClassVar[int]
    MAX_MESSAGE_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    MAX_PLAYER_REQUESTS_PER_SECOND_FIELD_NUMBER: _ClassVar[int]
    MAX_PLAYER_STREAMS_FIELD_NUMBER: _ClassVar[int]
    MAX_PLAYER_WORK_PER_SECOND_FIELD_NUMBER: _ClassVar[int]
    MAX_QUERY_HITS_FIELD_NUMBER: _ClassVar[int]
    MAX_QUERY_WORK_FIELD_NUMBER: _ClassVar[int]
    MAX_QUEUED_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_QUEUED_COMMANDS_FIELD_NUMBER: _ClassVar[int]
    MAX_REMEMBERED_CLIENTS_FIELD_NUMBER: _ClassVar[int]
    MAX_REQUESTS_PER_SECOND_FIELD_NUMBER: _ClassVar[int]
    MAX_REWIND_TICKS_FIELD_NUMBER: _ClassVar[int]
    MAX_ROUTE_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_ROUTE_WORK_FIELD_NUMBER: _ClassVar[int]
    MAX_SCHEDULE_TICKS_FIELD_NUMBER: _ClassVar[int]
    MAX_STEP_TICKS_FIELD_NUMBER: _ClassVar[int]
    MAX_STREAMS_FIELD_NUMBER: _ClassVar[int]
    MAX_UNSAVED_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_UPLOAD_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_VIEWER_STREAMS_FIELD_NUMBER: _ClassVar[int]
    MAX_VIEW_AGENTS_FIELD_NUMBER: _ClassVar[int]
    MAX_WORLDS_FIELD_NUMBER: _ClassVar[int]
    MAX_WORLD_MEGABYTES_FIELD_NUMBER: _ClassVar[int]
    max_agents: int
    max_batch_commands: int
    max_batch_queries: int
    max_catch_up_ticks: int
    max_contact_pairs: int
    max_departures: int
    max_flockmates: int
    max_guest_bytes: int
    max_history_events: int
    max_history_ticks: int
    max_message_bytes: int
    max_obstacles: int
    max_player_requests_per_second: int
    max_player_streams: int
    max_player_work_per_second: int
    max_query_hits: int
    max_query_work: int
    max_queued_bytes: int
    max_queued_commands: int
    max_remembered_clients: int
    max_requests_per_second: int
    max_rewind_ticks: int
    max_route_bytes: int
    max_route_work: int
    max_schedule_ticks: int
    max_step_ticks: int
    max_streams: int
    max_unsaved_bytes: int
    max_upload_bytes: int
    max_view_agents: int
    max_viewer_streams: int
    max_world_megabytes: int
    max_worlds: int
    def __init__(self, max_worlds: _Optional[int] = ..., max_agents: _Optional[int] = ..., max_obstacles: _Optional[int] = ..., max_contact_pairs: _Optional[int] = ..., max_streams: _Optional[int] = ..., max_message_bytes: _Optional[int] = ..., max_upload_bytes: _Optional[int] = ..., max_batch_commands: _Optional[int] = ..., max_queued_commands: _Optional[int] = ..., max_remembered_clients: _Optional[int] = ..., max_batch_queries: _Optional[int] = ..., max_query_hits: _Optional[int] = ..., max_step_ticks: _Optional[int] = ..., max_catch_up_ticks: _Optional[int] = ..., max_history_ticks: _Optional[int] = ..., max_history_events: _Optional[int] = ..., max_flockmates: _Optional[int] = ..., max_rewind_ticks: _Optional[int] = ..., max_query_work: _Optional[int] = ..., max_view_agents: _Optional[int] = ..., max_requests_per_second: _Optional[int] = ..., max_player_requests_per_second: _Optional[int] = ..., max_player_streams: _Optional[int] = ..., max_unsaved_bytes: _Optional[int] = ..., max_viewer_streams: _Optional[int] = ..., max_guest_bytes: _Optional[int] = ..., max_route_work: _Optional[int] = ..., max_route_bytes: _Optional[int] = ..., max_departures: _Optional[int] = ..., max_queued_bytes: _Optional[int] = ..., max_schedule_ticks: _Optional[int] = ..., max_world_megabytes: _Optional[int] = ..., max_player_work_per_second: _Optional[int] = ...) -> None: ...

class UpdateWorldRequest(_message.Message):
    __slots__ = ["paused", "world"]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    paused: bool
    world: str
    def __init__(self, world: _Optional[str] = ..., paused: bool = ...) -> None: ...

class UpdateWorldResponse(_message.Message):
    __slots__ = ["world"]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    world: _world_pb2.World
    def __init__(self, world: _Optional[_Union[_world_pb2.World, _Mapping]] = ...) -> None: ...
