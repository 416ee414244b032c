from throng.v1 import agent_pb2 as _agent_pb2
from throng.v1 import area_pb2 as _area_pb2
from throng.v1 import command_pb2 as _command_pb2
from throng.v1 import flock_pb2 as _flock_pb2
from throng.v1 import ground_pb2 as _ground_pb2
from throng.v1 import obstacle_pb2 as _obstacle_pb2
from throng.v1 import query_pb2 as _query_pb2
from throng.v1 import world_pb2 as _world_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Scenario(_message.Message):
    __slots__ = ["agents", "areas", "flocks", "ground", "links", "obstacles", "script", "ticks", "world"]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    AREAS_FIELD_NUMBER: _ClassVar[int]
    FLOCKS_FIELD_NUMBER: _ClassVar[int]
    GROUND_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    SCRIPT_FIELD_NUMBER: _ClassVar[int]
    TICKS_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedCompositeFieldContainer[_agent_pb2.Agent]
    areas: _containers.RepeatedCompositeFieldContainer[_area_pb2.Area]
    flocks: _containers.RepeatedCompositeFieldContainer[_flock_pb2.Flock]
    ground: _containers.RepeatedCompositeFieldContainer[_ground_pb2.GroundPiece]
    links: _containers.RepeatedCompositeFieldContainer[_area_pb2.Link]
    obstacles: _containers.RepeatedCompositeFieldContainer[_obstacle_pb2.Obstacle]
    script: _containers.RepeatedCompositeFieldContainer[ScriptEntry]
    ticks: int
    world: _world_pb2.WorldConfig
    def __init__(self, world: _Optional[_Union[_world_pb2.WorldConfig, _Mapping]] = ..., ticks: _Optional[int] = ..., agents: _Optional[_Iterable[_Union[_agent_pb2.Agent, _Mapping]]] = ..., obstacles: _Optional[_Iterable[_Union[_obstacle_pb2.Obstacle, _Mapping]]] = ..., script: _Optional[_Iterable[_Union[ScriptEntry, _Mapping]]] = ..., flocks: _Optional[_Iterable[_Union[_flock_pb2.Flock, _Mapping]]] = ..., areas: _Optional[_Iterable[_Union[_area_pb2.Area, _Mapping]]] = ..., links: _Optional[_Iterable[_Union[_area_pb2.Link, _Mapping]]] = ..., ground: _Optional[_Iterable[_Union[_ground_pb2.GroundPiece, _Mapping]]] = ...) -> None: ...

class ScriptEntry(_message.Message):
    __slots__ = ["commands", "queries", "tick"]
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    commands: _containers.RepeatedCompositeFieldContainer[_command_pb2.Command]
    queries: _containers.RepeatedCompositeFieldContainer[_query_pb2.Query]
    tick: int
    def __init__(self, tick: _Optional[int] = ..., commands: _Optional[_Iterable[_Union[_command_pb2.Command, _Mapping]]] = ..., queries: _Optional[_Iterable[_Union[_query_pb2.Query, _Mapping]]] = ...) -> None: ...
