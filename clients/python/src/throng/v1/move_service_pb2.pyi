from throng.v1 import world_pb2 as _world_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
MOVE_STEP_CANCEL: MoveStep
MOVE_STEP_COMMIT: MoveStep
MOVE_STEP_FORGET: MoveStep
MOVE_STEP_START: MoveStep
MOVE_STEP_UNSPECIFIED: MoveStep

class AdvanceMoveRequest(_message.Message):
    __slots__ = ["step", "transfer_id", "world"]
    STEP_FIELD_NUMBER: _ClassVar[int]
    TRANSFER_ID_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    step: MoveStep
    transfer_id: int
    world: str
    def __init__(self, world: _Optional[str] = ..., transfer_id: _Optional[int] = ..., step: _Optional[_Union[MoveStep, str]] = ...) -> None: ...

class AdvanceMoveResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class BeginMoveRequest(_message.Message):
    __slots__ = ["destination", "world"]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    destination: str
    world: str
    def __init__(self, world: _Optional[str] = ..., destination: _Optional[str] = ...) -> None: ...

class BeginMoveResponse(_message.Message):
    __slots__ = ["world"]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    world: _world_pb2.World
    def __init__(self, world: _Optional[_Union[_world_pb2.World, _Mapping]] = ...) -> None: ...

class ExportMoveRequest(_message.Message):
    __slots__ = ["world"]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    world: str
    def __init__(self, world: _Optional[str] = ...) -> None: ...

class ExportMoveResponse(_message.Message):
    __slots__ = ["data"]
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class ImportMoveRequest(_message.Message):
    __slots__ = ["data", "world"]
    DATA_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    world: str
    def __init__(self, world: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...

class ImportMoveResponse(_message.Message):
    __slots__ = ["world"]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    world: _world_pb2.World
    def __init__(self, world: _Optional[_Union[_world_pb2.World, _Mapping]] = ...) -> None: ...

class MoveStep(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
