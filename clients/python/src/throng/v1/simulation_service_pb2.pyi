from throng.v1 import agent_pb2 as _agent_pb2
from throng.v1 import area_pb2 as _area_pb2
from throng.v1 import command_pb2 as _command_pb2
from throng.v1 import error_pb2 as _error_pb2
from throng.v1 import flock_pb2 as _flock_pb2
from throng.v1 import frame_pb2 as _frame_pb2
from throng.v1 import ground_pb2 as _ground_pb2
from throng.v1 import presence_pb2 as _presence_pb2
from throng.v1 import query_pb2 as _query_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CancelScheduledRequest(_message.Message):
    __slots__ = ["filter", "world"]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    filter: _command_pb2.ScheduleFilter
    world: str
    def __init__(self, world: _Optional[str] = ..., filter: _Optional[_Union[_command_pb2.ScheduleFilter, _Mapping]] = ...) -> None: ...

class CancelScheduledResponse(_message.Message):
    __slots__ = ["cancelled"]
    CANCELLED_FIELD_NUMBER: _ClassVar[int]
    cancelled: int
    def __init__(self, cancelled: _Optional[int] = ...) -> None: ...

class Heartbeat(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class JoinRequest(_message.Message):
    __slots__ = ["acknowledge", "commands", "heartbeat", "kick", "open", "queries", "renew", "request_id", "view"]
    ACKNOWLEDGE_FIELD_NUMBER: _ClassVar[int]
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    KICK_FIELD_NUMBER: _ClassVar[int]
    OPEN_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    RENEW_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    acknowledge: int
    commands: _command_pb2.CommandBatch
    heartbeat: Heartbeat
    kick: _presence_pb2.Kick
    open: Open
    queries: _query_pb2.QueryBatch
    renew: Renew
    request_id: int
    view: _frame_pb2.View
    def __init__(self, request_id: _Optional[int] = ..., acknowledge: _Optional[int] = ..., open: _Optional[_Union[Open, _Mapping]] = ..., commands: _Optional[_Union[_command_pb2.CommandBatch, _Mapping]] = ..., queries: _Optional[_Union[_query_pb2.QueryBatch, _Mapping]] = ..., view: _Optional[_Union[_frame_pb2.View, _Mapping]] = ..., heartbeat: _Optional[_Union[Heartbeat, _Mapping]] = ..., renew: _Optional[_Union[Renew, _Mapping]] = ..., kick: _Optional[_Union[_presence_pb2.Kick, _Mapping]] = ...) -> None: ...

class JoinResponse(_message.Message):
    __slots__ = ["command_result", "end", "error", "frame", "heartbeat", "kick_result", "query_result", "renew_result", "request_id", "view_result"]
    COMMAND_RESULT_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    KICK_RESULT_FIELD_NUMBER: _ClassVar[int]
    QUERY_RESULT_FIELD_NUMBER: _ClassVar[int]
    RENEW_RESULT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    VIEW_RESULT_FIELD_NUMBER: _ClassVar[int]
    command_result: _command_pb2.CommandResult
    end: _error_pb2.Error
    error: _error_pb2.Error
    frame: _frame_pb2.Frame
    heartbeat: Heartbeat
    kick_result: _presence_pb2.KickResult
    query_result: _query_pb2.QueryBatchResult
    renew_result: RenewResult
    request_id: int
    view_result: ViewResult
    def __init__(self, request_id: _Optional[int] = ..., frame: _Optional[_Union[_frame_pb2.Frame, _Mapping]] = ..., command_result: _Optional[_Union[_command_pb2.CommandResult, _Mapping]] = ..., query_result: _Optional[_Union[_query_pb2.QueryBatchResult, _Mapping]] = ..., error: _Optional[_Union[_error_pb2.Error, _Mapping]] = ..., view_result: _Optional[_Union[ViewResult, _Mapping]] = ..., end: _Optional[_Union[_error_pb2.Error, _Mapping]] = ..., heartbeat: _Optional[_Union[Heartbeat, _Mapping]] = ..., renew_result: _Optional[_Union[RenewResult, _Mapping]] = ..., kick_result: _Optional[_Union[_presence_pb2.KickResult, _Mapping]] = ...) -> None: ...

class KickPlayerRequest(_message.Message):
    __slots__ = ["kick", "world"]
    KICK_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    kick: _presence_pb2.Kick
    world: str
    def __init__(self, world: _Optional[str] = ..., kick: _Optional[_Union[_presence_pb2.Kick, _Mapping]] = ...) -> None: ...

class KickPlayerResponse(_message.Message):
    __slots__ = ["result"]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: _presence_pb2.KickResult
    def __init__(self, result: _Optional[_Union[_presence_pb2.KickResult, _Mapping]] = ...) -> None: ...

class ListAgentsRequest(_message.Message):
    __slots__ = ["ids", "page_size", "page_token", "world"]
    IDS_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    page_size: int
    page_token: str
    world: str
    def __init__(self, world: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., ids: _Optional[_Iterable[int]] = ...) -> None: ...

class ListAgentsResponse(_message.Message):
    __slots__ = ["agents", "epoch", "next_page_token", "tick"]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedCompositeFieldContainer[_agent_pb2.Agent]
    epoch: int
    next_page_token: str
    tick: int
    def __init__(self, epoch: _Optional[int] = ..., tick: _Optional[int] = ..., agents: _Optional[_Iterable[_Union[_agent_pb2.Agent, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListAreasRequest(_message.Message):
    __slots__ = ["page_token", "world"]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    page_token: str
    world: str
    def __init__(self, world: _Optional[str] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListAreasResponse(_message.Message):
    __slots__ = ["areas", "epoch", "next_page_token", "tick"]
    AREAS_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    areas: _containers.RepeatedCompositeFieldContainer[_area_pb2.Area]
    epoch: int
    next_page_token: str
    tick: int
    def __init__(self, epoch: _Optional[int] = ..., tick: _Optional[int] = ..., areas: _Optional[_Iterable[_Union[_area_pb2.Area, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListFlocksRequest(_message.Message):
    __slots__ = ["page_token", "world"]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    page_token: str
    world: str
    def __init__(self, world: _Optional[str] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListFlocksResponse(_message.Message):
    __slots__ = ["epoch", "flocks", "next_page_token", "tick"]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    FLOCKS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    epoch: int
    flocks: _containers.RepeatedCompositeFieldContainer[_flock_pb2.Flock]
    next_page_token: str
    tick: int
    def __init__(self, epoch: _Optional[int] = ..., tick: _Optional[int] = ..., flocks: _Optional[_Iterable[_Union[_flock_pb2.Flock, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListGroundRequest(_message.Message):
    __slots__ = ["page_token", "world"]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    page_token: str
    world: str
    def __init__(self, world: _Optional[str] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListGroundResponse(_message.Message):
    __slots__ = ["epoch", "next_page_token", "pieces", "tick"]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PIECES_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    epoch: int
    next_page_token: str
    pieces: _containers.RepeatedCompositeFieldContainer[_ground_pb2.GroundPiece]
    tick: int
    def __init__(self, epoch: _Optional[int] = ..., tick: _Optional[int] = ..., pieces: _Optional[_Iterable[_Union[_ground_pb2.GroundPiece, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListLinksRequest(_message.Message):
    __slots__ = ["page_token", "world"]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    page_token: str
    world: str
    def __init__(self, world: _Optional[str] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListLinksResponse(_message.Message):
    __slots__ = ["epoch", "links", "next_page_token", "tick"]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    epoch: int
    links: _containers.RepeatedCompositeFieldContainer[_area_pb2.Link]
    next_page_token: str
    tick: int
    def __init__(self, epoch: _Optional[int] = ..., tick: _Optional[int] = ..., links: _Optional[_Iterable[_Union[_area_pb2.Link, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListScheduledRequest(_message.Message):
    __slots__ = ["filter", "page_token", "world"]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    filter: _command_pb2.ScheduleFilter
    page_token: str
    world: str
    def __init__(self, world: _Optional[str] = ..., filter: _Optional[_Union[_command_pb2.ScheduleFilter, _Mapping]] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListScheduledResponse(_message.Message):
    __slots__ = ["batches", "epoch", "next_page_token", "tick"]
    BATCHES_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    batches: _containers.RepeatedCompositeFieldContainer[ScheduledBatch]
    epoch: int
    next_page_token: str
    tick: int
    def __init__(self, epoch: _Optional[int] = ..., tick: _Optional[int] = ..., batches: _Optional[_Iterable[_Union[ScheduledBatch, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class Open(_message.Message):
    __slots__ = ["frame_window", "heartbeat_seconds", "presence", "resume", "token", "view", "world"]
    FRAME_WINDOW_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    PRESENCE_FIELD_NUMBER: _ClassVar[int]
    RESUME_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    frame_window: int
    heartbeat_seconds: float
    presence: bool
    resume: _frame_pb2.Resume
    token: str
    view: _frame_pb2.View
    world: str
    def __init__(self, world: _Optional[str] = ..., view: _Optional[_Union[_frame_pb2.View, _Mapping]] = ..., resume: _Optional[_Union[_frame_pb2.Resume, _Mapping]] = ..., frame_window: _Optional[int] = ..., heartbeat_seconds: _Optional[float] = ..., token: _Optional[str] = ..., presence: bool = ...) -> None: ...

class QueryRequest(_message.Message):
    __slots__ = ["batch", "world"]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    batch: _query_pb2.QueryBatch
    world: str
    def __init__(self, world: _Optional[str] = ..., batch: _Optional[_Union[_query_pb2.QueryBatch, _Mapping]] = ...) -> None: ...

class QueryResponse(_message.Message):
    __slots__ = ["result"]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: _query_pb2.QueryBatchResult
    def __init__(self, result: _Optional[_Union[_query_pb2.QueryBatchResult, _Mapping]] = ...) -> None: ...

class Renew(_message.Message):
    __slots__ = ["token"]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    token: str
    def __init__(self, token: _Optional[str] = ...) -> None: ...

class RenewResult(_message.Message):
    __slots__ = ["seconds_left"]
    SECONDS_LEFT_FIELD_NUMBER: _ClassVar[int]
    seconds_left: float
    def __init__(self, seconds_left: _Optional[float] = ...) -> None: ...

class ScheduledBatch(_message.Message):
    __slots__ = ["bytes", "client_id", "command_count", "sequence", "tick"]
    BYTES_FIELD_NUMBER: _ClassVar[int]
    CLIENT_ID_FIELD_NUMBER: _ClassVar[int]
    COMMAND_COUNT_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    bytes: int
    client_id: str
    command_count: int
    sequence: int
    tick: int
    def __init__(self, tick: _Optional[int] = ..., client_id: _Optional[str] = ..., sequence: _Optional[int] = ..., command_count: _Optional[int] = ..., bytes: _Optional[int] = ...) -> None: ...

class StepRequest(_message.Message):
    __slots__ = ["expected_tick", "include_hash", "ticks", "world"]
    EXPECTED_TICK_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_HASH_FIELD_NUMBER: _ClassVar[int]
    TICKS_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    expected_tick: int
    include_hash: bool
    ticks: int
    world: str
    def __init__(self, world: _Optional[str] = ..., ticks: _Optional[int] = ..., expected_tick: _Optional[int] = ..., include_hash: bool = ...) -> None: ...

class StepResponse(_message.Message):
    __slots__ = ["epoch", "hash", "tick"]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    HASH_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    epoch: int
    hash: str
    tick: int
    def __init__(self, epoch: _Optional[int] = ..., tick: _Optional[int] = ..., hash: _Optional[str] = ...) -> None: ...

class StreamQueryRequest(_message.Message):
    __slots__ = ["batch", "world"]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    batch: _query_pb2.QueryBatch
    world: str
    def __init__(self, world: _Optional[str] = ..., batch: _Optional[_Union[_query_pb2.QueryBatch, _Mapping]] = ...) -> None: ...

class StreamQueryResponse(_message.Message):
    __slots__ = ["result"]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: _query_pb2.QueryBatchResult
    def __init__(self, result: _Optional[_Union[_query_pb2.QueryBatchResult, _Mapping]] = ...) -> None: ...

class SubmitRequest(_message.Message):
    __slots__ = ["batch", "world"]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    batch: _command_pb2.CommandBatch
    world: str
    def __init__(self, world: _Optional[str] = ..., batch: _Optional[_Union[_command_pb2.CommandBatch, _Mapping]] = ...) -> None: ...

class SubmitResponse(_message.Message):
    __slots__ = ["result"]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: _command_pb2.CommandResult
    def __init__(self, result: _Optional[_Union[_command_pb2.CommandResult, _Mapping]] = ...) -> None: ...

class ViewResult(_message.Message):
    __slots__ = ["sequence"]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    def __init__(self, sequence: _Optional[int] = ...) -> None: ...

class WatchRequest(_message.Message):
    __slots__ = ["heartbeat_seconds", "resume", "view", "world"]
    HEARTBEAT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    RESUME_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    heartbeat_seconds: float
    resume: _frame_pb2.Resume
    view: _frame_pb2.View
    world: str
    def __init__(self, world: _Optional[str] = ..., view: _Optional[_Union[_frame_pb2.View, _Mapping]] = ..., resume: _Optional[_Union[_frame_pb2.Resume, _Mapping]] = ..., heartbeat_seconds: _Optional[float] = ...) -> None: ...

class WatchResponse(_message.Message):
    __slots__ = ["frame", "heartbeat"]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    frame: _frame_pb2.Frame
    heartbeat: Heartbeat
    def __init__(self, frame: _Optional[_Union[_frame_pb2.Frame, _Mapping]] = ..., heartbeat: _Optional[_Union[Heartbeat, _Mapping]] = ...) -> None: ...
