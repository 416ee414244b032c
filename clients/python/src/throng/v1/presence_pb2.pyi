from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Kick(_message.Message):
    __slots__ = ["ban_seconds", "player", "reason", "subject"]
    BAN_SECONDS_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    ban_seconds: float
    player: str
    reason: str
    subject: str
    def __init__(self, player: _Optional[str] = ..., subject: _Optional[str] = ..., reason: _Optional[str] = ..., ban_seconds: _Optional[float] = ...) -> None: ...

class KickResult(_message.Message):
    __slots__ = ["streams"]
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    streams: int
    def __init__(self, streams: _Optional[int] = ...) -> None: ...

class Presence(_message.Message):
    __slots__ = ["changes", "more", "reset"]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    RESET_FIELD_NUMBER: _ClassVar[int]
    changes: _containers.RepeatedCompositeFieldContainer[PresenceChange]
    more: bool
    reset: bool
    def __init__(self, reset: bool = ..., changes: _Optional[_Iterable[_Union[PresenceChange, _Mapping]]] = ..., more: bool = ...) -> None: ...

class PresenceChange(_message.Message):
    __slots__ = ["agent_ranges", "player", "present", "reason", "subject"]
    AGENT_RANGES_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    PRESENT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    agent_ranges: _containers.RepeatedScalarFieldContainer[int]
    player: str
    present: bool
    reason: str
    subject: str
    def __init__(self, player: _Optional[str] = ..., subject: _Optional[str] = ..., agent_ranges: _Optional[_Iterable[int]] = ..., present: bool = ..., reason: _Optional[str] = ...) -> None: ...
