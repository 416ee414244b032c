from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
EVENT_KIND_ARRIVED: EventKind
EVENT_KIND_CONTACT_ENTER: EventKind
EVENT_KIND_CONTACT_EXIT: EventKind
EVENT_KIND_IN_RANGE: EventKind
EVENT_KIND_LEADER_LOST: EventKind
EVENT_KIND_LEASHED: EventKind
EVENT_KIND_LINK_ENTER: EventKind
EVENT_KIND_LINK_EXIT: EventKind
EVENT_KIND_OUT_OF_RANGE: EventKind
EVENT_KIND_SENSOR_ENTER: EventKind
EVENT_KIND_SENSOR_EXIT: EventKind
EVENT_KIND_STUCK: EventKind
EVENT_KIND_TARGET_LOST: EventKind
EVENT_KIND_UNREACHABLE: EventKind
EVENT_KIND_UNSPECIFIED: EventKind
EVENT_KIND_WAYPOINT: EventKind

class Event(_message.Message):
    __slots__ = ["agent", "kind", "link", "other", "tick", "waypoint"]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LINK_FIELD_NUMBER: _ClassVar[int]
    OTHER_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    WAYPOINT_FIELD_NUMBER: _ClassVar[int]
    agent: int
    kind: EventKind
    link: int
    other: int
    tick: int
    waypoint: int
    def __init__(self, tick: _Optional[int] = ..., kind: _Optional[_Union[EventKind, str]] = ..., agent: _Optional[int] = ..., other: _Optional[int] = ..., link: _Optional[int] = ..., waypoint: _Optional[int] = ...) -> None: ...

class EventKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
