"""A network that fails on demand."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass


@dataclass
class _Link:
    client: socket.socket
    server: socket.socket
    requests_pass: bool = True
    replies_pass: bool = True

    def cut(self) -> None:
        for end in self.client, self.server:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


class Relay:
    """Passes loopback connections on to a server. A fault hits the connections that are open."""

    def __init__(self, server: str, host: str = "127.0.0.1", port: int = 0) -> None:
        self._server = "127.0.0.1", int(server.rpartition(":")[2])
        self._listener = socket.create_server((host, port))
        self.port = self._listener.getsockname()[1]
        self.address = f"{host}:{self.port}"
        self._lock = threading.Lock()
        self._links: list[_Link] = []
        self._down = False
        self._threads = [threading.Thread(target=self._accept)]
        self.delay_seconds = 0.0  # Each way, for the connections that are made afterwards.
        self._threads[0].start()

    def cut(self) -> None:
        with self._lock:
            for link in self._links:
                link.cut()

    def drop_replies(self) -> None:
        with self._lock:
            for link in self._links:
                link.replies_pass = False

    def freeze(self) -> None:
        """Nothing gets through, and neither end is told."""
        with self._lock:
            for link in self._links:
                link.requests_pass = link.replies_pass = False

    def go_down(self) -> None:
        """Cuts new connections too, until `come_up`."""
        self._down = True
        self.cut()

    def come_up(self) -> None:
        self._down = False

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._threads[0].join()
        self.cut()
        for thread in self._threads:
            thread.join()
        for link in self._links:
            link.client.close()
            link.server.close()
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                with self._lock:
                    if self._down:
                        client.close()
                    else:
                        self._join(_Link(client, socket.create_connection(self._server)))

    def _join(self, link: _Link) -> None:
        self._links.append(link)
        for way in (
            (link.client, link.server, lambda: link.requests_pass),
            (link.server, link.client, lambda: link.replies_pass),
        ):
            self._threads.append(
                threading.Thread(target=_pump, args=[link, *way, self.delay_seconds])
            )
            self._threads[-1].start()


def _pump(link: _Link, source: socket.socket, sink: socket.socket, passes, delay: float) -> None:
    def deliver(data: bytes, due: float) -> None:
        time.sleep(max(due - time.monotonic(), 0))
        sink.sendall(data)

    with suppress(OSError), ThreadPoolExecutor(1) as in_flight:
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(1 << 16):
            if passes() and delay:
                in_flight.submit(deliver, data, time.monotonic() + delay)
            elif passes():
                sink.sendall(data)
    if passes():
        link.cut()
