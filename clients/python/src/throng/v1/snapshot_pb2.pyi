from throng.v1 import command_pb2 as _command_pb2
from throng.v1 import error_pb2 as _error_pb2
from throng.v1 import scenario_pb2 as _scenario_pb2
from throng.v1 import world_pb2 as _world_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SavedClient(_message.Message):
    __slots__ = ["client_id", "forgotten_through", "outcomes"]
    CLIENT_ID_FIELD_NUMBER: _ClassVar[int]
    FORGOTTEN_THROUGH_FIELD_NUMBER: _ClassVar[int]
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    client_id: str
    forgotten_through: int
    outcomes: _containers.RepeatedCompositeFieldContainer[SavedOutcome]
    def __init__(self, client_id: _Optional[str] = ..., forgotten_through: _Optional[int] = ..., outcomes: _Optional[_Iterable[_Union[SavedOutcome, _Mapping]]] = ...) -> None: ...

class SavedOutcome(_message.Message):
    __slots__ = ["error", "result", "sequence"]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    error: _error_pb2.Error
    result: _command_pb2.CommandResult
    sequence: int
    def __init__(self, sequence: _Optional[int] = ..., result: _Optional[_Union[_command_pb2.CommandResult, _Mapping]] = ..., error: _Optional[_Union[_error_pb2.Error, _Mapping]] = ...) -> None: ...

class SavedWorld(_message.Message):
    __slots__ = ["applied", "clients", "config", "next_script_tick", "scheduled", "script", "state"]
    APPLIED_FIELD_NUMBER: _ClassVar[int]
    CLIENTS_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    NEXT_SCRIPT_TICK_FIELD_NUMBER: _ClassVar[int]
    SCHEDULED_FIELD_NUMBER: _ClassVar[int]
    SCRIPT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    applied: _containers.RepeatedCompositeFieldContainer[_command_pb2.CommandBatch]
    clients: _containers.RepeatedCompositeFieldContainer[SavedClient]
    config: _world_pb2.WorldConfig
    next_script_tick: int
    scheduled: _containers.RepeatedCompositeFieldContainer[_command_pb2.CommandBatch]
    script: _containers.RepeatedCompositeFieldContainer[_scenario_pb2.ScriptEntry]
    state: bytes
    def __init__(self, config: _Optional[_Union[_world_pb2.WorldConfig, _Mapping]] = ..., state: _Optional[bytes] = ..., applied: _Optional[_Iterable[_Union[_command_pb2.CommandBatch, _Mapping]]] = ..., scheduled: _Optional[_Iterable[_Union[_command_pb2.CommandBatch, _Mapping]]] = ..., script: _Optional[_Iterable[_Union[_scenario_pb2.ScriptEntry, _Mapping]]] = ..., next_script_tick: _Optional[int] = ..., clients: _Optional[_Iterable[_Union[SavedClient, _Mapping]]] = ...) -> None: ...
