"""Finds and runs Throng's own programs."""

import os
import re
import subprocess
import sys
import threading
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("THRONG_BIN", ROOT / "build/bin"))
PYTHON_PATH = {"PYTHONPATH": str(ROOT / "clients/python/src")}

# Nothing here takes this long unless it hangs.
PATIENCE_SECONDS = 60


def run(*command, env=None, timeout=PATIENCE_SECONDS, **options) -> str:
    """The output of a command that must succeed."""
    finished = subprocess.run(
        [str(word) for word in command],
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=timeout,
        **options,
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


class Server:
    """`throng serve` on a free loopback port."""

    def __init__(self, *flags, origins: str = "http://127.0.0.1:*") -> None:
        flags += "--websocket-listen", "127.0.0.1:0", "--websocket-origins", origins
        self._process = subprocess.Popen(
            [BIN / "throng", "serve", "--listen", "127.0.0.1:0", *map(str, flags)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        log = ""
        while not (ready := re.search(r"listening on (\S+:\d+)", log)):
            line = self._process.stdout.readline()
            assert line, f"the server did not start: {log}"
            log += line
        self.address = ready[1]
        self.websocket_address = re.search(r"websocket on (\S+:\d+)", log)[1]
        self._log_reader = threading.Thread(
            target=sys.stderr.writelines, args=[self._process.stdout], daemon=True
        )
        self._log_reader.start()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._log_reader.join()
        self._process.stdout.close()
