"""Prints the links, commands and options in these pages that do not exist, and fails if any.

Usage: check_manual.py PAGE... A page is Markdown, or a man page with examples between .EX and .EE.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
OPTION = re.compile(r"(?<!\S)--[a-z][a-z-]*")
# At the start of a line, or after a prompt, a pipe, && or sudo.
CALL = re.compile(
    r"(?:^|[$|&] |sudo -u \w+ |srun -N \d+ )(?:build/)?(iogated?) "
    r"(?:--(?:state|config) \S+ )*([^|&#\n]*)",
    re.M,
)


@cache
def options(*command: str) -> set[str] | None:
    """None if there is no such command."""
    result = subprocess.run([*command, "--help"], capture_output=True, text=True, check=False)
    return set(OPTION.findall(result.stdout)) if result.returncode == 0 else None


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def bad_links(page: Path) -> Iterator[str]:
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists():
            yield f"no file {name}"
        elif anchor and anchor not in anchors(target):
            yield f"no heading for {link}"


def code(page: Path) -> str:
    """What the page shows as typed, one command to a line."""
    text = page.read_text()
    if page.suffix != ".md":
        return "".join(re.findall(r"^\.EX\n(.*?)^\.EE$", text, re.M | re.S)).replace("\\-", "-")
    text = re.sub(r" \\\n\s*", " ", text)
    lines = []
    for language, block in FENCED.findall(text):
        lines += re.findall(r".+" if language == "sh" else r"^\w*\$ +(.*)", block, re.M)
    prose = FENCED.sub("", text)
    return "\n".join(lines + re.findall(r"^    (.*)", prose, re.M) + re.findall(r"`(.+?)`", prose))


def bad_calls(page: Path) -> Iterator[str]:
    for program, rest in CALL.findall(code(page)):
        word = re.match(r"(?:help )?([a-z]+)\b", rest) if program == "iogate" else None
        command = (program, word[1]) if word and word[1] != "help" else (program,)
        known = options(*command)
        if known is None:
            yield f"{program} has no command {command[-1]}"
            continue
        # Quoted text belongs to other programs, as in --sbatch '--mem 2G'.
        for option in OPTION.findall(re.sub(r"'[^']*'|\"[^\"]*\"", "", rest)):
            if option not in known | {"--help"}:
                yield f"{' '.join(command)} has no {option}"


def main() -> None:
    pages = [Path(name) for name in sys.argv[1:]]
    faults = [f"{page}: {text}" for page in pages for text in (*bad_links(page), *bad_calls(page))]
    for fault in faults:
        print(fault)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
