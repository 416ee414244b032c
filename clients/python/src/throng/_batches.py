"""Lets a list of messages or dicts stand for a batch."""

from collections.abc import Iterable, Mapping
from typing import Any

from throng import v1

Commands = v1.CommandBatch | Iterable[v1.Command | Mapping[str, Any]]
Queries = v1.QueryBatch | Iterable[v1.Query | Mapping[str, Any]]
View = v1.View | Mapping[str, Any]


def command_batch(commands: Commands) -> v1.CommandBatch:
    if isinstance(commands, v1.CommandBatch):
        return commands
    return v1.CommandBatch(commands=_listed(commands, "commands"))


def query_batch(queries: Queries) -> v1.QueryBatch:
    if isinstance(queries, v1.QueryBatch):
        return queries
    return v1.QueryBatch(queries=_listed(queries, "queries"))


def _listed(items: Iterable[Any], name: str) -> list[Any]:
    if isinstance(items, Mapping) or not isinstance(items, Iterable):
        raise TypeError(f"{name} must be a list or a batch, not one {type(items).__name__}")
    return list(items)
