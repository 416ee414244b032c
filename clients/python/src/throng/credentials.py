"""How a client proves who it is, and checks who the server is."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import grpc

Pem = bytes | str | PathLike[str]
"""The text of a PEM file as bytes, or its path."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Tls:
    """Without `ca`, gRPC's own roots are trusted. `cert` and `key` are for mutual TLS."""

    ca: Pem | None = None
    cert: Pem | None = None
    key: Pem | None = None

    def __post_init__(self) -> None:
        if (self.cert is None) != (self.key is None):
            raise ValueError("a client certificate needs both cert and key")

    def channel_credentials(self) -> grpc.ChannelCredentials:
        return grpc.ssl_channel_credentials(
            root_certificates=_read("ca", self.ca, "CERTIFICATE"),
            certificate_chain=_read("cert", self.cert, "CERTIFICATE"),
            private_key=_read("key", self.key, "PRIVATE KEY"),
        )


def _read(name: str, pem: Pem | None, label: str) -> bytes | None:
    if pem is None:
        return None
    text = pem if isinstance(pem, bytes) else Path(pem).read_bytes()
    # gRPC would only log this, and then fail every call with "empty address list".
    if f"{label}-----".encode() not in text:
        raise ValueError(f"tls {name} holds no {label.lower()} in PEM form")
    return text
