"""The client for asyncio. It has the methods of `throng.Client`, and starts no thread for them."""

from throng.aio.client import Client
from throng.aio.session import Session

__all__ = ["Client", "Session"]
