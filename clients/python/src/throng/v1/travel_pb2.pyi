from throng.v1 import agent_pb2 as _agent_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
TRAVEL_STATE_ARRIVED: TravelState
TRAVEL_STATE_DEPARTED: TravelState
TRAVEL_STATE_REFUSED: TravelState
TRAVEL_STATE_SETTLED: TravelState
TRAVEL_STATE_UNSPECIFIED: TravelState

class Depart(_message.Message):
    __slots__ = ["address", "keep_orders", "origin", "server", "travellers", "world"]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    KEEP_ORDERS_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    SERVER_FIELD_NUMBER: _ClassVar[int]
    TRAVELLERS_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    address: str
    keep_orders: bool
    origin: int
    server: str
    travellers: _containers.RepeatedCompositeFieldContainer[Traveller]
    world: str
    def __init__(self, travellers: _Optional[_Iterable[_Union[Traveller, _Mapping]]] = ..., world: _Optional[str] = ..., server: _Optional[str] = ..., address: _Optional[str] = ..., keep_orders: bool = ..., origin: _Optional[int] = ...) -> None: ...

class Departure(_message.Message):
    __slots__ = ["address", "agents", "originals", "server", "settled_below", "tick", "ticket", "world"]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    ORIGINALS_FIELD_NUMBER: _ClassVar[int]
    SERVER_FIELD_NUMBER: _ClassVar[int]
    SETTLED_BELOW_FIELD_NUMBER: _ClassVar[int]
    TICKET_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    address: str
    agents: _containers.RepeatedCompositeFieldContainer[_agent_pb2.Agent]
    originals: _containers.RepeatedCompositeFieldContainer[_agent_pb2.Agent]
    server: str
    settled_below: int
    tick: int
    ticket: Ticket
    world: str
    def __init__(self, ticket: _Optional[_Union[Ticket, _Mapping]] = ..., world: _Optional[str] = ..., server: _Optional[str] = ..., address: _Optional[str] = ..., agents: _Optional[_Iterable[_Union[_agent_pb2.Agent, _Mapping]]] = ..., originals: _Optional[_Iterable[_Union[_agent_pb2.Agent, _Mapping]]] = ..., settled_below: _Optional[int] = ..., tick: _Optional[int] = ...) -> None: ...

class Redirect(_message.Message):
    __slots__ = ["address", "agent", "new_agent", "world"]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    NEW_AGENT_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    address: str
    agent: int
    new_agent: int
    world: str
    def __init__(self, agent: _Optional[int] = ..., world: _Optional[str] = ..., address: _Optional[str] = ..., new_agent: _Optional[int] = ...) -> None: ...

class Ticket(_message.Message):
    __slots__ = ["number", "origin"]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    number: int
    origin: int
    def __init__(self, origin: _Optional[int] = ..., number: _Optional[int] = ...) -> None: ...

class Travel(_message.Message):
    __slots__ = ["arrive", "depart", "refuse", "settle"]
    ARRIVE_FIELD_NUMBER: _ClassVar[int]
    DEPART_FIELD_NUMBER: _ClassVar[int]
    REFUSE_FIELD_NUMBER: _ClassVar[int]
    SETTLE_FIELD_NUMBER: _ClassVar[int]
    arrive: Departure
    depart: Depart
    refuse: Departure
    settle: TravelResult
    def __init__(self, depart: _Optional[_Union[Depart, _Mapping]] = ..., arrive: _Optional[_Union[Departure, _Mapping]] = ..., refuse: _Optional[_Union[Departure, _Mapping]] = ..., settle: _Optional[_Union[TravelResult, _Mapping]] = ...) -> None: ...

class TravelResult(_message.Message):
    __slots__ = ["state", "ticket"]
    STATE_FIELD_NUMBER: _ClassVar[int]
    TICKET_FIELD_NUMBER: _ClassVar[int]
    state: TravelState
    ticket: Ticket
    def __init__(self, ticket: _Optional[_Union[Ticket, _Mapping]] = ..., state: _Optional[_Union[TravelState, str]] = ...) -> None: ...

class Traveller(_message.Message):
    __slots__ = ["changes", "id"]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    changes: _agent_pb2.Agent
    id: int
    def __init__(self, id: _Optional[int] = ..., changes: _Optional[_Union[_agent_pb2.Agent, _Mapping]] = ...) -> None: ...

class TravelState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
