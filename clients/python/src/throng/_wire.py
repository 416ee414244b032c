"""What the blocking and the asyncio client both need to know about gRPC."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import grpc
from google.protobuf.message import Message

from throng.credentials import Tls
from throng.errors import ThrongError

_HEADER_TEXT = re.compile(r"[!-~]+")
_LONGEST_NAME = 256
_THIS_MACHINE = ("localhost:", "127.", "0.0.0.0:", "[::1]:", "[::]:")


def open_channel(api: ModuleType, address: str, tls: Tls | None, keepalive: float) -> Any:
    """`api` is `grpc` or `grpc.aio`."""
    if re.match("https?://", address):
        raise ValueError(f"the address must be HOST:PORT, not {address!r}")
    keepalive_ms = round(1000 * max(keepalive, 1))
    options = [
        # Without pings, a stream from a server that has vanished would wait for ever.
        ("grpc.keepalive_time_ms", keepalive_ms),
        ("grpc.keepalive_timeout_ms", keepalive_ms),
        ("grpc.http2.ping_timeout_ms", keepalive_ms),
        ("grpc.http2.max_pings_without_data", 0),
        # By default gRPC waits from one second to two minutes before it connects again.
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 1000),
        # A server that restarts in a cluster comes back at another address.
        ("grpc.dns_min_time_between_resolutions_ms", 1000),
        # A session does its own retrying, and gRPC's costs time for each message.
        ("grpc.enable_retries", 0),
        # Otherwise all the clients of a process share one connection, and one another's stalls.
        ("grpc.use_local_subchannel_pool", 1),
    ]
    if address.startswith(_THIS_MACHINE):
        # A proxy named by https_proxy would take this address for its own.
        options.append(("grpc.enable_http_proxy", 0))
    if tls is None:
        return api.insecure_channel(address, options)
    return api.secure_channel(address, tls.channel_credentials(), options)


def bind(shape: Any, request: type[Message], response: type[Message]) -> Any:
    """The RPC that takes `request`. `shape` is a channel's `unary_unary` or the like."""
    for service in request.DESCRIPTOR.file.services_by_name.values():
        for method in service.methods:
            if (method.input_type, method.output_type) == (request.DESCRIPTOR, response.DESCRIPTOR):
                path = f"/{service.full_name}/{method.name}"
                return shape(path, request.SerializeToString, response.FromString)
    raise TypeError(f"no RPC takes a {request.__name__} and returns a {response.__name__}")


def headers(world: str, token: str | None) -> tuple[tuple[str, str], ...]:
    pairs = []
    # A name that cannot be a header is not valid either, and the server says why.
    if len(world) <= _LONGEST_NAME and _HEADER_TEXT.fullmatch(world):
        pairs.append(("x-throng-world", world))
    if token := (token or "").strip():
        if not _HEADER_TEXT.fullmatch(token):
            raise ThrongError(
                grpc.StatusCode.UNAUTHENTICATED, "the token has a character that no JWT has"
            )
        pairs.append(("authorization", f"Bearer {token}"))
    return tuple(pairs)


@contextmanager
def plain_errors(address: str, on_unreachable: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Raises gRPC's errors as ThrongError."""
    try:
        yield
    except grpc.RpcError as error:
        message = error.details() or ""
        if message.startswith(("failed to connect", "DNS resolution failed")):
            on_unreachable()
            message = f"cannot reach a server at {address}: {message}"
        raise ThrongError(error.code(), message) from None
