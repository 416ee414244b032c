from throng.v1 import agent_pb2 as _agent_pb2
from throng.v1 import command_pb2 as _command_pb2
from throng.v1 import error_pb2 as _error_pb2
from throng.v1 import event_pb2 as _event_pb2
from throng.v1 import scenario_pb2 as _scenario_pb2
from throng.v1 import travel_pb2 as _travel_pb2
from throng.v1 import world_pb2 as _world_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Handover(_message.Message):
    __slots__ = ["head", "snapshot"]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    head: WorldHead
    snapshot: bytes
    def __init__(self, head: _Optional[_Union[WorldHead, _Mapping]] = ..., snapshot: _Optional[bytes] = ...) -> None: ...

class SavedClient(_message.Message):
    __slots__ = ["client_id", "forgotten_through", "outcomes"]
    CLIENT_ID_FIELD_NUMBER: _ClassVar[int]
    FORGOTTEN_THROUGH_FIELD_NUMBER: _ClassVar[int]
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    client_id: str
    forgotten_through: int
    outcomes: _containers.RepeatedCompositeFieldContainer[SavedOutcome]
    def __init__(self, client_id: _Optional[str] = ..., forgotten_through: _Optional[int] = ..., outcomes: _Optional[_Iterable[_Union[SavedOutcome, _Mapping]]] = ...) -> None: ...

class SavedHistory(_message.Message):
    __slots__ = ["complete_after", "ticks"]
    COMPLETE_AFTER_FIELD_NUMBER: _ClassVar[int]
    TICKS_FIELD_NUMBER: _ClassVar[int]
    complete_after: int
    ticks: _containers.RepeatedCompositeFieldContainer[SavedTick]
    def __init__(self, complete_after: _Optional[int] = ..., ticks: _Optional[_Iterable[_Union[SavedTick, _Mapping]]] = ...) -> None: ...

class SavedLeases(_message.Message):
    __slots__ = ["agents", "sight", "values"]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    SIGHT_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedScalarFieldContainer[int]
    sight: _command_pb2.TargetSight
    values: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, agents: _Optional[_Iterable[int]] = ..., values: _Optional[_Iterable[int]] = ..., sight: _Optional[_Union[_command_pb2.TargetSight, _Mapping]] = ...) -> None: ...

class SavedOrigin(_message.Message):
    __slots__ = ["arrived", "origin", "refused", "settled_below"]
    ARRIVED_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    REFUSED_FIELD_NUMBER: _ClassVar[int]
    SETTLED_BELOW_FIELD_NUMBER: _ClassVar[int]
    arrived: _containers.RepeatedScalarFieldContainer[int]
    origin: int
    refused: _containers.RepeatedScalarFieldContainer[int]
    settled_below: int
    def __init__(self, origin: _Optional[int] = ..., settled_below: _Optional[int] = ..., arrived: _Optional[_Iterable[int]] = ..., refused: _Optional[_Iterable[int]] = ...) -> None: ...

class SavedOutcome(_message.Message):
    __slots__ = ["error", "result", "sequence"]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    error: _error_pb2.Error
    result: _command_pb2.CommandResult
    sequence: int
    def __init__(self, sequence: _Optional[int] = ..., result: _Optional[_Union[_command_pb2.CommandResult, _Mapping]] = ..., error: _Optional[_Union[_error_pb2.Error, _Mapping]] = ...) -> None: ...

class SavedSight(_message.Message):
    __slots__ = ["seen", "vision"]
    SEEN_FIELD_NUMBER: _ClassVar[int]
    VISION_FIELD_NUMBER: _ClassVar[int]
    seen: _containers.RepeatedScalarFieldContainer[bool]
    vision: _agent_pb2.Vision
    def __init__(self, vision: _Optional[_Union[_agent_pb2.Vision, _Mapping]] = ..., seen: _Optional[_Iterable[bool]] = ...) -> None: ...

class SavedTick(_message.Message):
    __slots__ = ["despawned", "events", "followed", "followed_heights", "followed_positions", "hidden_from", "sights", "site_circles", "site_heights", "site_numbers", "tick"]
    DESPAWNED_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    FOLLOWED_FIELD_NUMBER: _ClassVar[int]
    FOLLOWED_HEIGHTS_FIELD_NUMBER: _ClassVar[int]
    FOLLOWED_POSITIONS_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FROM_FIELD_NUMBER: _ClassVar[int]
    SIGHTS_FIELD_NUMBER: _ClassVar[int]
    SITE_CIRCLES_FIELD_NUMBER: _ClassVar[int]
    SITE_HEIGHTS_FIELD_NUMBER: _ClassVar[int]
    SITE_NUMBERS_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    despawned: _containers.RepeatedScalarFieldContainer[int]
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    followed: _containers.RepeatedScalarFieldContainer[int]
    followed_heights: _containers.RepeatedScalarFieldContainer[float]
    followed_positions: _containers.RepeatedScalarFieldContainer[float]
    hidden_from: _containers.RepeatedScalarFieldContainer[int]
    sights: _containers.RepeatedCompositeFieldContainer[SavedSight]
    site_circles: _containers.RepeatedScalarFieldContainer[float]
    site_heights: _containers.RepeatedScalarFieldContainer[float]
    site_numbers: _containers.RepeatedScalarFieldContainer[int]
    tick: int
    def __init__(self, tick: _Optional[int] = ..., events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., despawned: _Optional[_Iterable[int]] = ..., site_numbers: _Optional[_Iterable[int]] = ..., site_circles: _Optional[_Iterable[float]] = ..., followed: _Optional[_Iterable[int]] = ..., followed_positions: _Optional[_Iterable[float]] = ..., site_heights: _Optional[_Iterable[float]] = ..., followed_heights: _Optional[_Iterable[float]] = ..., hidden_from: _Optional[_Iterable[int]] = ..., sights: _Optional[_Iterable[_Union[SavedSight, _Mapping]]] = ...) -> None: ...

class SavedTravel(_message.Message):
    __slots__ = ["departure_count", "departures", "origins", "redirects"]
    DEPARTURES_FIELD_NUMBER: _ClassVar[int]
    DEPARTURE_COUNT_FIELD_NUMBER: _ClassVar[int]
    ORIGINS_FIELD_NUMBER: _ClassVar[int]
    REDIRECTS_FIELD_NUMBER: _ClassVar[int]
    departure_count: int
    departures: _containers.RepeatedCompositeFieldContainer[_travel_pb2.Departure]
    origins: _containers.RepeatedCompositeFieldContainer[SavedOrigin]
    redirects: _containers.RepeatedCompositeFieldContainer[_travel_pb2.Redirect]
    def __init__(self, departure_count: _Optional[int] = ..., departures: _Optional[_Iterable[_Union[_travel_pb2.Departure, _Mapping]]] = ..., origins: _Optional[_Iterable[_Union[SavedOrigin, _Mapping]]] = ..., redirects: _Optional[_Iterable[_Union[_travel_pb2.Redirect, _Mapping]]] = ...) -> None: ...

class SavedWorld(_message.Message):
    __slots__ = ["applied", "clients", "config", "leases", "next_script_tick", "scheduled", "script", "state", "travel"]
    APPLIED_FIELD_NUMBER: _ClassVar[int]
    CLIENTS_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    LEASES_FIELD_NUMBER: _ClassVar[int]
    NEXT_SCRIPT_TICK_FIELD_NUMBER: _ClassVar[int]
    SCHEDULED_FIELD_NUMBER: _ClassVar[int]
    SCRIPT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    TRAVEL_FIELD_NUMBER: _ClassVar[int]
    applied: _containers.RepeatedCompositeFieldContainer[_command_pb2.CommandBatch]
    clients: _containers.RepeatedCompositeFieldContainer[SavedClient]
    config: _world_pb2.WorldConfig
    leases: _containers.RepeatedCompositeFieldContainer[SavedLeases]
    next_script_tick: int
    scheduled: _containers.RepeatedCompositeFieldContainer[_command_pb2.CommandBatch]
    script: _containers.RepeatedCompositeFieldContainer[_scenario_pb2.ScriptEntry]
    state: bytes
    travel: SavedTravel
    def __init__(self, config: _Optional[_Union[_world_pb2.WorldConfig, _Mapping]] = ..., state: _Optional[bytes] = ..., applied: _Optional[_Iterable[_Union[_command_pb2.CommandBatch, _Mapping]]] = ..., scheduled: _Optional[_Iterable[_Union[_command_pb2.CommandBatch, _Mapping]]] = ..., script: _Optional[_Iterable[_Union[_scenario_pb2.ScriptEntry, _Mapping]]] = ..., next_script_tick: _Optional[int] = ..., clients: _Optional[_Iterable[_Union[SavedClient, _Mapping]]] = ..., leases: _Optional[_Iterable[_Union[SavedLeases, _Mapping]]] = ..., travel: _Optional[_Union[SavedTravel, _Mapping]] = ...) -> None: ...

class WorldHead(_message.Message):
    __slots__ = ["batch_count", "closed", "epoch", "history", "paused", "tick", "transfer"]
    BATCH_COUNT_FIELD_NUMBER: _ClassVar[int]
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    TRANSFER_FIELD_NUMBER: _ClassVar[int]
    batch_count: int
    closed: bool
    epoch: int
    history: SavedHistory
    paused: bool
    tick: int
    transfer: _world_pb2.Transfer
    def __init__(self, epoch: _Optional[int] = ..., tick: _Optional[int] = ..., batch_count: _Optional[int] = ..., paused: bool = ..., closed: bool = ..., history: _Optional[_Union[SavedHistory, _Mapping]] = ..., transfer: _Optional[_Union[_world_pb2.Transfer, _Mapping]] = ...) -> None: ...
