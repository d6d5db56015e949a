#!/usr/bin/env python3
"""A stand-in for one server's TBF parameters in lctl. It follows tests/data/tbf-transcript.txt.

The server is the JSON file $LCTL_SERVER: its version, and for each service that it runs, the policy
of each queue and the rules of the regular one.
"""

import errno
import json
import os
import re
import sys
from pathlib import Path

QUEUES = {"reg": "regular_requests", "hp": "high_priority_requests"}
START = r"start (\w+) jobid=\{([^{}=]+)\} rate=(\d+)"


def policies(service):
    lines = [""]
    for queue, title in QUEUES.items():
        lines.append(f"{title}:")
        for name in "fifo", "crrn", "orr", "trr", "tbf", "delay":
            chosen = service[queue].split()[0] == name
            lines += [
                f"  - name: {service[queue] if chosen else name}",
                f"    state: {'started' if chosen or name == 'fifo' else 'stopped'}",
                f"    fallback: {'yes' if name == 'fifo' else 'no'}",
                f"    queued: {0:<20}",
                f"    active: {0:<20}",
                "",
            ]
    return "\n".join(lines)


def rules(service):
    if not all(service[queue].startswith("tbf") for queue in QUEUES):
        raise OSError(errno.ENODEV, "")
    lines = [f"{name} {rule}, ref 0" for name, rule in reversed(service["rules"].items())]
    return "\n".join(
        ["regular_requests:", "CPT 0:", *lines, "high_priority_requests:", "CPT 0:"]
        + ["default * 10000, ref 0"]
    )


def set_policy(service, value):
    words = value.split()
    queues = [word for word in words if word in QUEUES] or list(QUEUES)
    policy = " ".join(word for word in words if word not in QUEUES)
    if "reg" in queues and service["reg"] != policy:
        service["rules"] = {"default": "* 10000"} if words[0] == "tbf" else {}
    service.update(dict.fromkeys(queues, policy))


def set_rule(service, value):
    command = value.removeprefix("reg ")
    name = (command.split() + [""])[1]
    if len(value) > 4095 or not re.fullmatch(r"\w+", name):
        raise OSError(errno.EINVAL, "")
    if len(name) > 15:
        raise OSError(errno.ENAMETOOLONG, "")
    if start := re.fullmatch(START, command):
        if service["reg"] != "tbf jobid" or not 1 <= int(start[3]) <= 999999:
            raise OSError(errno.EINVAL, "")
        if name in service["rules"]:
            raise OSError(errno.EEXIST, "")
        service["rules"][name] = f"jobid={{{start[2]}}} {start[3]}"
    elif not re.fullmatch(r"stop \w+|change default rate=\d+", command):
        raise OSError(errno.EINVAL, "")
    elif not service["reg"].startswith("tbf"):
        raise OSError(errno.ENODEV, "")
    elif command == "stop default":
        raise OSError(errno.EPERM, "")
    elif command.startswith("stop"):
        service["rules"].pop(name, None)
    else:
        service["rules"]["default"] = "* " + command.partition("=")[2]


def run(server, verb, word):
    parameter, _, value = word.partition("=")
    name, _, leaf = parameter.rpartition(".")
    path = parameter.replace(".", "/")
    full = f"/sys/kernel/debug/lustre/{path}"
    service = server.get(name)
    if parameter == "version":
        print(f"version={server['version']}")
        return 0
    if not service or leaf not in ("nrs_policies", "nrs_tbf_rule"):
        print(f"error: {verb}: param_path '{path}': No such file or directory", file=sys.stderr)
        return errno.ENOENT
    try:
        if verb == "get_param":
            print(f"{parameter}=\n" + (policies if leaf == "nrs_policies" else rules)(service))
        else:
            (set_policy if leaf == "nrs_policies" else set_rule)(service, value)
            print(word)
    except OSError as error:
        cause = os.strerror(error.errno)
        if verb == "get_param":
            print(f"error: read_param: '{full}': {cause}", file=sys.stderr)
        else:
            print(f"error: set_param: setting {full}={value}: {cause}", file=sys.stderr)
            print(f"error: set_param: setting '{path}'='{value}': {cause}", file=sys.stderr)
        return error.errno
    return 0


def main():
    file = Path(os.environ["LCTL_SERVER"])
    before = file.read_text()
    server = json.loads(before)
    if sys.argv[1] not in ("get_param", "set_param"):
        return errno.EINVAL
    statuses = [run(server, sys.argv[1], word) for word in sys.argv[2:]]
    if server != json.loads(before):
        file.with_suffix(".new").write_text(json.dumps(server))
        file.with_suffix(".new").replace(file)
    return next((status for status in statuses if status), 0)


sys.exit(main())
