"""Fails on an include that the layout forbids, and on a cycle between modules.

A module is NAME.c with NAME.h. Usage: includes.py SOURCE_FOLDER
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

CONTROLLER = {"policy", "loadtable", "statefiles"}
BELOW_SIMULATOR = {"miner", "knowledgebase", "readers"} | CONTROLLER
# What each folder may include, beside itself and common/.
MAY_INCLUDE: dict[str, set[str]] = {
    "cli": {"admin", "analysis", "simulator"} | BELOW_SIMULATOR,
    "admin": {"analysis", "simulator"} | BELOW_SIMULATOR,
    "daemon": {"knowledgebase", "readers"} | CONTROLLER,
    "analysis": {"simulator"} | BELOW_SIMULATOR,
    "simulator": BELOW_SIMULATOR,
    "miner": {"knowledgebase", "statefiles"},
    "knowledgebase": {"statefiles"},
    "readers": {"statefiles"},
    "plugin": CONTROLLER | {"src", "slurm"},
    "policy": {"loadtable", "statefiles"},
    "loadtable": set(),
    "statefiles": set(),
    "common": set(),
}
# slurmctld loads these folders, so they use libc and libm alone.
LIBC_ONLY = CONTROLLER | {"plugin", "common"}
LIBRARY = re.compile(r"(sqlite3|gsl|yaml|zstd|zlib|jansson|curl|archive|systemd|png)")
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')

Graph = dict[str, set[str]]


def forbidden(folder: str, quote: str, header: str) -> str | None:
    if quote == "<":
        return "may use only libc" if folder in LIBC_ONLY and LIBRARY.match(header) else None
    other, slash, _ = header.partition("/")
    if not slash or other in MAY_INCLUDE[folder] | {folder, "common"}:
        return None
    return f"may not include {other}/"


def check_files(root: Path, graph: Graph) -> Iterator[str]:
    for folder in MAY_INCLUDE:
        for path in sorted(root.glob(f"{folder}/**/*.[ch]")):
            name = str(path.relative_to(root))
            for number, line in enumerate(path.read_text().splitlines(), 1):
                if not (found := INCLUDE.match(line)):
                    continue
                quote, header = found.groups()
                if problem := forbidden(folder, quote, header):
                    yield f"{name}:{number}: {header}: {folder}/ {problem}"
                if quote == '"' and header[:-2] != name[:-2]:
                    graph.setdefault(name[:-2], set()).add(header[:-2])


def check_cycles(graph: Graph) -> Iterator[str]:
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
            yield "include cycle: " + " -> ".join(cycle)
            graph[cycle[0]].remove(cycle[1])


def main() -> int:
    graph: Graph = {}
    problems = [*check_files(Path(sys.argv[1]), graph), *check_cycles(graph)]
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
