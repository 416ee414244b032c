"""The one exception that a call raises."""

import grpc


class ThrongError(Exception):
    """A canonical gRPC code, and the server's own message if the server is who refused."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code.name}: {self.message}"
