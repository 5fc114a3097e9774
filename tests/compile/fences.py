"""Checks a compiled worker's fences against the comments in the source, such as `// publishes [outcome]`.

publishes  On every path to this write, a release comes after all other writes.
reads      This load leads, without a loop or an ordinary load from global memory, to the fence that acquires the name.
announces  On every path from this write, a full fence comes before the next load of a shared word.

Each fence must reach as far as the access does: the block, the device, or the host.
"""

import re
from functools import cache

from ptx import SCOPES, walk

# Each protocol's scope, and the parts of it that are the worker's. The host does the rest.
PROTOCOLS = {
    "record": ("sys", "reads"),
    "cancellation": ("sys", "reads"),
    "relief": ("sys", "reads"),
    "early stamp": ("sys", "reads"),
    "staging": ("sys", "reads"),
    "outcome": ("sys", "publishes", "reads"),
    "unit": ("sys", "publishes"),
    "answer": ("sys", "publishes"),
    "fault": ("sys", "publishes"),
    "closed": ("sys", "announces"),
    "fault told": ("sys", "publishes"),
    "named outcome": ("gpu", "reads"),
    "feed": ("gpu", "publishes", "reads"),
    "layout": ("gpu", "publishes", "reads"),
    "phase": ("gpu", "publishes", "reads"),
    "new phase": ("gpu", "reads"),
    "stale crew": ("gpu", "reads"),
    "stale phase": ("gpu", "reads"),
    "report": ("gpu", "publishes", "reads"),
    "item": ("gpu", "publishes", "reads"),
    "free cell": ("gpu", "publishes"),
    "ready queue": ("gpu", "publishes", "reads"),
    "join": ("gpu", "publishes", "reads"),
    "free node": ("gpu", "publishes", "reads"),
    "spill": ("gpu", "publishes", "reads"),
    "piece": ("gpu", "publishes", "reads"),
    "earlier batch": ("gpu", "reads"),
    "stop": ("gpu", "publishes", "reads"),
    "piece end": ("cta", "publishes", "reads"),
    "mail": ("cta", "publishes", "reads"),
    "free slab": ("cta", "publishes", "reads"),
    "share": ("cta", "publishes", "reads"),
    "spare": ("cta", "publishes", "reads"),
    "crew": ("cta", "publishes", "reads"),
    "free keeper": ("cta", "publishes", "reads"),
    "lock": ("cta", "publishes", "reads"),
    "scout": ("cta", "publishes", "reads"),
}

# Those of the worker that also runs graphs.
GRAPH_PROTOCOLS = {
    **PROTOCOLS,
    "gate": ("gpu", "publishes", "reads"),
    "watcher": ("gpu", "publishes", "reads"),
    "graph state": ("gpu", "publishes", "reads"),
    "edge": ("gpu", "publishes", "reads"),
    "ready unit": ("gpu", "publishes", "reads"),
    "dropped unit": ("gpu", "reads"),
    "live": ("gpu", "publishes", "reads"),
    "summons": ("cta", "publishes", "reads"),
    "standby": ("cta", "publishes", "reads"),
}

# Those of the kernel of a launch by pieces.
PIECE_PROTOCOLS = {
    "launch outcome": ("sys", "publishes"),
    "block": ("gpu", "publishes", "reads"),
    **{name: PROTOCOLS[name] for name in ("answer", "fault", "fault told", "piece end")},
}


def scope_of(name):
    return SCOPES.index({**GRAPH_PROTOCOLS, **PIECE_PROTOCOLS}[name][0])


@cache
def comments_of(path):
    return [set(re.findall(r"(publishes|reads|acquires|announces) \[([a-z ]+)\]", line.partition("//")[2]))
            for line in path.read_text().splitlines()]


@cache
def marks(instruction):
    """The pairs of a part and a name that apply to an instruction."""
    applies = {"publishes": instruction.writes(), "announces": instruction.writes(), "reads": instruction.polls(),
               "acquires": instruction.has("fence")}
    return {(part, name) for path, number in instruction.lines if number != 0
            for part, name in comments_of(path)[number - 1] if applies[part]}


def is_released(worker, code, at, name):
    def releases(each):
        return code[each].orders("release", scope_of(name))

    return not any(each == 0 or (code[each].writes() and ("publishes", name) not in marks(code[each]))
                   for each in walk(worker.before, at, releases))


def is_acquired(worker, code, at, name):
    return any(code[each].orders("acquire", code[at].scope()) and ("acquires", name) in marks(code[each])
               for each in walk(worker.onward, at, lambda each: code[each].reads_data()))


def is_fenced(worker, code, at, name):
    def fences(each):
        return code[each].orders("sc", scope_of(name))

    return not any(code[each].polls() for each in walk(worker.after, at, fences))


def faults(worker, code, near=0, protocols=PROTOCOLS):
    """Yields what is wrong, if `worker` had the instructions in `code`. It looks first around position `near`."""
    checks = {"publishes": is_released, "reads": is_acquired, "announces": is_fenced}
    missing = {(part, name) for name, (_, *parts) in protocols.items() for part in parts}
    for at in sorted(range(len(code)), key=lambda each: abs(each - near)):
        instruction = code[at]
        for part, name in marks(instruction):
            missing.discard((part, name))
            if part in checks and not checks[part](worker, code, at, name):
                where = ", from ".join(f"{path.name}:{number}" for path, number in instruction.lines)
                yield f"{instruction.opcode} {part} [{name}] without its fence, at {where}"
    for part, name in sorted(missing):
        yield f"nothing {part} [{name}]"
