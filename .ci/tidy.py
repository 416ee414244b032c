"""Runs clang-tidy on the given sources, with the libraries' headers precompiled.

Usage: tidy.py CLANG_BIN_FOLDER BUILD_FOLDER SOURCE...

Parsing gRPC, Protobuf, Abseil and GoogleTest takes most of a file's time. So the sources are
grouped by their flags and their largest headers, and each group precompiles the library headers
that all of its sources include anyway. A missing include is therefore still an error. The
project's own headers are never precompiled, so every check sees them. As in clangd, the bodies of
the libraries' functions are skipped, unless they are constexpr or deduce their type.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

EXTRA_FLAGS = [
    "-Wthread-safety",
    "-Wreserved-identifier",
    "-fno-caret-diagnostics",
    # The kernels have one source for all targets, so one target is enough to read them.
    "-DHWY_COMPILE_ONLY_SCALAR",
    # libstdc++ 12 uses what it deprecates.
    "-Wno-deprecated-declarations",
]
GCC_ONLY_FLAGS = ("--param=", "-mmove-max=", "-mstore-max=")
# Headers that mean the same wherever they are included. Highway's and xxHash's do not.
PRECOMPILABLE = re.compile(
    r'^#include [<"]([a-z_]+|(?:absl|gmock|google|grpcpp|gtest|nlohmann|throng/v1)/.+)[>"]', re.M
)
# Sources are grouped by which of these they include.
LARGEST = {
    "absl/container/flat_hash_map.h",
    "absl/status/statusor.h",
    "gmock/gmock.h",
    "google/protobuf/message.h",
    "grpcpp/support/byte_buffer.h",
    "gtest/gtest.h",
    "nlohmann/json.hpp",
    "throng/v1/command.pb.h",
    "throng/v1/simulation_service.pb.h",
}
# Precompiling costs about as much as it saves on two sources.
SMALLEST_GROUP = 3
CORES = len(os.sched_getaffinity(0))


@dataclass
class Source:
    path: str
    flags: list[str]
    includes: list[str] = field(default_factory=list)  # The path of each, direct or not.
    headers: set[str] = field(default_factory=set)  # The names of those that are precompilable.
    precompiled: Path | None = None

    def group(self) -> tuple[str, ...]:
        language = [flag for flag in self.flags if flag.startswith(("-O", "-f", "-m", "-std"))]
        return (*language, *sorted(self.headers & LARGEST))


def read_sources(build: Path, paths: list[str]) -> list[Source]:
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        words = [word for word in words if not word.startswith(GCC_ONLY_FLAGS)]
        flags[os.path.realpath(entry["file"])] = words[1 : words.index("-o")] + EXTRA_FLAGS
    if unbuilt := [path for path in paths if os.path.realpath(path) not in flags]:
        sys.exit(f"tidy: no target builds {', '.join(unbuilt)}")
    return [Source(path, flags[path]) for path in map(os.path.realpath, paths)]


def find_headers(sources: list[Source], tools: Path, clang: Path, scratch: Path) -> None:
    database = scratch / "scan.json"
    entries = [
        {"directory": ".", "file": s.path, "arguments": [str(clang), *s.flags, "-c", s.path]}
        for s in sources
    ]
    database.write_text(json.dumps(entries))
    scan = [f"{tools}/clang-scan-deps", f"-compilation-database={database}", "-j", str(CORES)]
    # A source that cannot be scanned gets no precompiled header, and clang-tidy says what is wrong.
    rules = subprocess.run(scan, capture_output=True, text=True, check=False).stdout
    by_path = {source.path: source for source in sources}
    for rule in rules.replace("\\\n", " ").splitlines():
        _, path, *includes = (word.replace("\\ ", " ") for word in re.split(r"(?<!\\) +", rule))
        by_path[os.path.realpath(path)].includes = includes

    top = str(Path.cwd())
    own = {path for s in sources for path in [s.path, *s.includes] if path.startswith(top)}
    names = LARGEST.union(*(PRECOMPILABLE.findall(Path(path).read_text()) for path in own))
    name_of = {
        path: name
        for path in {path for source in sources for path in source.includes}
        for name in names
        if path.endswith("/" + name)
    }
    for source in sources:
        source.headers = {name_of[path] for path in source.includes if path in name_of}


def precompile(group: list[Source], clang: Path, header: Path) -> None:
    names = set.intersection(*(source.headers for source in group))
    header.write_text("".join(f"#include <{name}>\n" for name in sorted(names)))
    flags = [flag for flag in group[0].flags if all(flag in other.flags for other in group)]
    output = header.with_suffix(".pch")
    how = ["-xc++-header", "-w", "-fpch-instantiate-templates", "-Xclang", "-skip-function-bodies"]
    subprocess.run([str(clang), *flags, *how, str(header), "-o", str(output)], check=True)
    for source in group:
        source.precompiled = output


def check(source: Source, tools: Path) -> bool:
    command = [str(tools / "clang-tidy"), "--quiet", source.path, "--", *source.flags]
    if source.precompiled is not None:
        quick = [*command, "-include-pch", str(source.precompiled)]
        if subprocess.run(quick, capture_output=True, check=False).returncode == 0:
            return True
    # A function that only a library's body calls looks unused, so findings need the full parse.
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    print(run.stdout + run.stderr, end="", flush=True)
    return run.returncode == 0


def main() -> int:
    tools, build = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    clang = next(tools.glob("clang++-[0-9]*"))
    sources = read_sources(build, sys.argv[3:])
    with tempfile.TemporaryDirectory(dir=build) as folder, ThreadPoolExecutor(CORES) as pool:
        scratch = Path(folder).resolve()
        find_headers(sources, tools, clang, scratch)
        groups: dict[tuple[str, ...], list[Source]] = defaultdict(list)
        for source in sources:
            groups[source.group()].append(source)
        jobs = [
            pool.submit(precompile, group, clang, scratch / f"{number}.h")
            for number, group in enumerate(groups.values())
            if len(group) >= SMALLEST_GROUP
        ]
        for job in jobs:
            job.result()
        # The slowest first, so that all cores finish together.
        sources.sort(key=lambda source: -len(source.includes))
        return 0 if all(list(pool.map(lambda source: check(source, tools), sources))) else 1


if __name__ == "__main__":
    sys.exit(main())
