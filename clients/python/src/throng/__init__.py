"""A client for the Throng crowd server. `throng.aio` is the same for asyncio.

The messages are in `throng.v1`. Their constructors take a dict in place of a nested message.
"""

from throng import aio, v1
from throng.cells import pack_cells, unpack_cells
from throng.client import Client
from throng.columns import Columns
from throng.credentials import Tls
from throng.errors import ThrongError
from throng.mirror import Mirror
from throng.session import Session

__all__ = [
    "Client",
    "Columns",
    "Mirror",
    "Session",
    "ThrongError",
    "Tls",
    "aio",
    "pack_cells",
    "unpack_cells",
    "v1",
]
