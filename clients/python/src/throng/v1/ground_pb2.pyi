from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class GroundPiece(_message.Message):
    __slots__ = ["triangles", "vertices"]
    TRIANGLES_FIELD_NUMBER: _ClassVar[int]
    VERTICES_FIELD_NUMBER: _ClassVar[int]
    triangles: _containers.RepeatedScalarFieldContainer[int]
    vertices: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, vertices: _Optional[_Iterable[float]] = ..., triangles: _Optional[_Iterable[int]] = ...) -> None: ...

class GroundSettings(_message.Message):
    __slots__ = ["agent_height", "inset", "max_step"]
    AGENT_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    INSET_FIELD_NUMBER: _ClassVar[int]
    MAX_STEP_FIELD_NUMBER: _ClassVar[int]
    agent_height: float
    inset: float
    max_step: float
    def __init__(self, agent_height: _Optional[float] = ..., max_step: _Optional[float] = ..., inset: _Optional[float] = ...) -> None: ...
