"""A DNS server on loopback, which gives one address for every name."""

import socket
import socketserver
import struct
import threading

_HEADER = 12
_TYPE_A = b"\0\1"


class _Answer(socketserver.BaseRequestHandler):
    def handle(self):
        query, channel = self.request
        question = query[_HEADER : query.index(0, _HEADER) + 5]
        has_answer = question[-4:-2] == _TYPE_A
        reply = query[:2] + struct.pack(">5H", 0x8180, 1, has_answer, 0, 0) + question
        if has_answer:
            reply += struct.pack(">3HIH", 0xC000 + _HEADER, 1, 1, 0, 4)
            reply += socket.inet_aton(self.server.host)
        channel.sendto(reply, self.client_address)


class NameServer(socketserver.UDPServer):
    def __init__(self, host):
        super().__init__(("127.0.0.1", 0), _Answer)
        self.host = host
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def target(self, port):
        """The address that makes gRPC look a name up here."""
        return f"dns://127.0.0.1:{self.server_address[1]}/throng.test:{port}"

    def close(self):
        self.shutdown()
        self.server_close()
