"""Streams through the proxy. `./dev check proxy` runs it, with the server's pid and metrics."""

import http.client
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import grpc

import throng


def connect():
    tls = throng.Tls(ca=Path(os.environ["CERTIFICATE"]).read_bytes())
    return throng.Client(os.environ["PROXY_BIND"], tls=tls, timeout=10, keepalive=1)


def until_streams(count, metrics):
    while True:
        connection = http.client.HTTPConnection(metrics)
        connection.request("GET", "/metrics")
        if f"\nthrong_streams {count}\n" in connection.getresponse().read().decode():
            return
        time.sleep(0.1)


def many_streams(client):
    sessions = [client.join("paused") for _ in range(150)]
    for session in sessions:
        session.close()


def stalled_watch(client):
    agents = [
        {"id": i + 1, "position": {"x": i % 300, "y": i // 300}, "radius": 0.4}
        for i in range(50_000)
    ]
    client.load_scenario("large", {"agents": agents})
    stalled = client.watch("large")
    first = next(stalled).tick
    # By then the frames have filled every buffer on their way.
    while client.get_world("large").tick < first + 150:
        time.sleep(0.1)
    stalled.close()
    client.delete_world("large")


def frozen_player(metrics):
    until_streams(0, metrics)
    player = subprocess.Popen([sys.executable, __file__])
    try:
        until_streams(1, metrics)
        player.send_signal(signal.SIGSTOP)
        until_streams(0, metrics)
    finally:
        player.kill()


def frozen_server(client, server):
    session = client.join("paused", reconnect_for=0)
    session.next_frame()
    os.kill(server, signal.SIGSTOP)
    try:
        session.next_frame(timeout=15)
    except throng.ThrongError as error:
        if error.code != grpc.StatusCode.UNAVAILABLE:
            raise
    else:
        raise AssertionError("the frozen server went unnoticed")
    finally:
        os.kill(server, signal.SIGCONT)


def main(server, metrics):
    with connect() as client:
        client.create_world("paused", paused=True)
        print("check: 150 streams of one client", flush=True)
        many_streams(client)
        print("check: calls beside a stalled Watch", flush=True)
        stalled_watch(client)
        print("check: a frozen player", flush=True)
        frozen_player(metrics)
        print("check: a frozen server", flush=True)
        frozen_server(client, int(server))


if len(sys.argv) > 1:
    main(*sys.argv[1:])
else:
    list(connect().join("paused"))
