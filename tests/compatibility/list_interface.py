"""Lists the names in Throng's programs that scripts and dashboards rely on, one on each line.

Usage: list_interface.py FOLDER_OF_THE_PROGRAMS

They are the commands, flags and environment variables, the metrics with their types and labels,
the columns of tables and the keys of JSON output. A column's line includes its position.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

SCENARIO = Path(__file__).parents[1] / "server/golden/release_1/scenario.json"


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=60).stdout


def flags(program: Path) -> Iterator[str]:
    subcommands = output(program, "--help").partition("Subcommands:")[2]
    for subcommand in re.findall(r"^  (\w+)", subcommands, re.MULTILINE):
        text = output(program, subcommand, "--help")
        names = re.findall(r"^ {2,4}(--[\w-]+)", text, re.MULTILINE)
        for name in names + re.findall(r"THRONG_\w+", text):
            yield f"{program.name} {subcommand} {name}"


def keys(path: str, value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from keys(f"{path}.{key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from keys(path, inner)
    else:
        yield path


def json_lines(source: str, text: str) -> Iterator[str]:
    for line in text.splitlines():
        yield from keys(f"{source} prints ", json.loads(line))


def columns(source: str, table: str, separator: str) -> Iterator[str]:
    for number, name in enumerate(re.split(separator, table.splitlines()[0]), 1):
        yield f"{source} prints column {number} {name}"


def metrics(url: str) -> Iterator[str]:
    with build_opener(ProxyHandler({})).open(url, timeout=60) as reply:
        page = reply.read().decode()
    for name, kind in re.findall(r"^# TYPE ((?:throng|process)_\w+) (\w+)", page, re.MULTILINE):
        yield f"metric {name} is a {kind}"
    for name, labels in re.findall(r"^(throng_\w+)\{(.*)\}", page, re.MULTILINE):
        yield f"metric {name} has the labels {','.join(re.findall(r'([a-z_]+)=', labels))}"


@contextmanager
def server(throng: Path, data: Path) -> Iterator[tuple[str, str]]:
    """Gives its address, and the URL of its metrics."""
    ports = "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"
    command = throng, "serve", *ports, "--data-dir", data
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            for line in process.stderr or ():
                log += line
                if ready := re.search(r"metrics on (\S+).*listening on (\S+)", log, re.DOTALL):
                    break
            else:
                sys.exit(f"the server did not start: {log}")
            yield ready[2], ready[1]
        finally:
            process.terminate()


def offline(throng: Path, folder: Path) -> Iterator[str]:
    trace, events = folder / "trace", folder / "events"
    summary = output(throng, "run", SCENARIO, "--ticks", "60", "--trace", trace, "--events", events)
    yield from json_lines("throng run", summary)
    yield from columns("throng run --trace", trace.read_text(), ",")
    yield from json_lines("throng run --events", events.read_text())


def served(throng: Path, throngctl: Path, folder: Path) -> Iterator[str]:
    with server(throng, folder) as (address, metrics_url):

        def ask(*command: str) -> str:
            return output(throngctl, *command, "--server", address)

        ask("create", "w")
        yield from columns("throngctl worlds", ask("worlds"), "  +")
        load = ask("load", "--agents", "50", "--clients", "1", "--seconds", "0.5", "--json")
        yield from json_lines("throngctl load --json", load)
        yield from metrics(metrics_url)
    yield from json_lines("throng replay", output(throng, "replay", folder / "w.throng"))


def main(programs: Path) -> None:
    throng, throngctl = programs / "throng", programs / "throngctl"
    with TemporaryDirectory() as folder:
        names = {
            *flags(throng),
            *flags(throngctl),
            *offline(throng, Path(folder)),
            *served(throng, throngctl, Path(folder)),
        }
    print(*sorted(names), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
