"""The public interface, read from the code.

`python tests/interface.py` adds what is new to `contract.txt` and writes `docs/reference.md`. It takes nothing out of
the contract, so a name that has gone keeps failing the tests.
"""

import dataclasses
import inspect
import re
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import typer

from brain import config
from brain.agent.prompting import TOOLS as AGENT_TOOLS
from brain.cli.app import build_app as build_cli
from brain.integrations.mcp.wording import TOOLS as MCP_TOOLS
from brain.server.app import build_app as build_server

CONTRACT = Path(__file__).with_name("contract.txt")
REFERENCE = Path(__file__).parent.parent / "docs/reference.md"
MODULES = (
    "brain",
    "brain.agent",
    "brain.integrations.anthropic",
    "brain.integrations.langgraph",
    "brain.scenarios",
    "brain.workers",
)
_OPENING = """\
# Reference

Everything here keeps working in later releases, and anything else is private. The page is generated from the code by
`python tests/interface.py`. `brain COMMAND --help` explains each flag, and `/openapi.json` each route.
"""


class Offer(NamedTuple):
    """`parts` are its arguments, flags or fields. One that a caller must give ends in `!`."""

    name: str
    parts: list
    shown: str = ""
    about: str = ""


def _sentence(text):
    return re.split(r"(?<=[a-z`)]\.) ", " ".join((text or "").split()))[0]


def _callable(name, function):
    signature = inspect.signature(function)
    given = [p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name not in ("self", "cls")]
    given = [p for p in given if not p.name.startswith("_")]
    parts = [
        ("*" if p.kind == p.KEYWORD_ONLY else f"{place}:") + str(p).replace(" ", "") + "!" * (p.default is p.empty)
        for place, p in enumerate(given)
    ]
    shown = name.rpartition(" ")[2] + str(inspect.Signature(given))
    return Offer(name, parts, shown, _sentence(function.__doc__))


def _class(name, cls):
    own = [base for base in cls.__mro__ if base.__module__.startswith("brain")]
    members = {key: inspect.getattr_static(cls, key) for base in own for key in vars(base) if not key.startswith("_")}
    methods = [key for key, value in members.items() if inspect.isfunction(value) or isinstance(value, classmethod)]
    about = "" if (cls.__doc__ or "").startswith(cls.__name__ + "(") else _sentence(cls.__doc__)
    fields = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    attributes = [f".{key}" for key in dict.fromkeys((*fields, *members)) if key not in methods and key[0] != "_"]
    if cls.__name__ == "BrainError":
        attributes = [f".{key}" for key in vars(cls("")) if key[0] != "_"]
    if _is_made_by_callers(cls):
        made = _callable(name, cls)
        extra = [attribute for attribute in attributes if attribute[1:] not in inspect.signature(cls).parameters]
        yield Offer(name, made.parts + attributes, " ".join((made.shown, *extra)), about)
    else:
        bases = [f"<{base.__name__}" for base in own[1:] if issubclass(base, Exception)]
        yield Offer(name, attributes + bases, " ".join((cls.__name__, *attributes)), about)
    yield from (_callable(f"{name}.{key}", getattr(cls, key)) for key in methods)


def _is_made_by_callers(cls):
    """Results, errors and workspaces are handed out, so how they are made is no promise."""
    if dataclasses.is_dataclass(cls):
        return cls.__module__.endswith(".operations") or cls.__name__ in ("Budget", "Tool")
    return cls.__name__ != "Workspace" and not issubclass(cls, Exception)


def _python(module):
    for key in import_module(module).__all__:
        value, name = getattr(import_module(module), key), f"{module} {key}"
        yield from _class(name, value) if inspect.isclass(value) else [_callable(name, value)]


def _commands(name, command):
    parts, shown = [], [name]
    for place, parameter in enumerate(command.params):
        if parameter.param_type_name == "argument":
            parts.append(f"{place}:{parameter.name}" + "!" * parameter.required)
            shown.append(parameter.name.upper() if parameter.required else f"[{parameter.name.upper()}]")
        elif not parameter.hidden:
            flags = (*parameter.opts, *parameter.secondary_opts)
            parts += [flag + "=" * (not parameter.is_flag) + "!" * parameter.required for flag in flags]
            shown.append("/".join(flags))
    yield Offer(name, parts, " ".join(shown), _sentence(command.help))
    for key, below in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {key}", below)


def _properties(schema):
    return [key + "!" * (key in schema.get("required", ())) for key in schema.get("properties", {})]


def _tools(door, tools):
    for name, tool in tools.items():
        parts = _properties(tool["input_schema"])
        shown = ", ".join(part[:-1] if part.endswith("!") else f"[{part}]" for part in parts)
        yield Offer(f"{door} {name}", parts, f"{name}({shown})", _sentence(tool["description"]))


def _routes():
    api = build_server(tenants=None).openapi()

    def fields(content):
        schema = content.get("content", {}).get("application/json", {}).get("schema", {})
        name = schema.get("items", schema).get("$ref", "").rpartition("/")[2]
        return _properties(api["components"]["schemas"].get(name, {}))

    for path, methods in api["paths"].items():
        for method, route in methods.items():
            query = [f"?{p['name']}" + "!" * p["required"] for p in route.get("parameters", ()) if p["in"] == "query"]
            answer = ["." + field.rstrip("!") for field in fields(route["responses"].get("200", {}))]
            name = f"{method.upper()} {path}"
            yield Offer(
                name, query + fields(route.get("requestBody", {})) + answer, name, _sentence(route["description"])
            )


def interface():
    """What is offered, by heading of the reference."""
    return {f"Python: `{module}`": list(_python(module)) for module in MODULES} | {
        "Commands": list(_commands("brain", typer.main.get_command(build_cli()))),
        "MCP tools": list(_tools("mcp", MCP_TOOLS)),
        "The agent loop's tools": list(_tools("tool", AGENT_TOOLS)),
        "HTTP routes": list(_routes()),
        "": [Offer("brain.toml", [".".join(key) for key in config._SETTINGS])],
    }


def offered():
    return {offer.name: offer.parts for offers in interface().values() for offer in offers}


def promised():
    lines = CONTRACT.read_text("utf-8").splitlines() if CONTRACT.exists() else ()
    return {name: parts.split() for name, _, parts in (line.partition(" |") for line in lines)}


def breaks(old, new):
    """What a program written against `old` would miss in `new`, or be asked for."""
    found = [f"{name} is gone" for name in old if name not in new]
    for name in old.keys() & new.keys():
        optional = {part.rstrip("!").partition("=")[0] for part in new[name]}
        found += [
            f"{name} has lost {part}"
            for part in old[name]
            if part not in new[name] and not (part.endswith("!") and part[:-1].rstrip("=") in optional)
        ]
        found += [f"{name} now needs {part}" for part in new[name] if part.endswith("!") and part not in old[name]]
    return sorted(found)


def reference():
    def cell(text):
        return text.replace("|", "\\|")

    page = _OPENING
    for heading, offers in interface().items():
        rows = "".join(f"| `{cell(offer.shown)}` | {cell(offer.about)} |\n" for offer in offers)
        page += f"\n## {heading}\n\n| | |\n|---|---|\n{rows}" if heading else ""
    return page + "\nThe settings are in [the file format](format.md#braintoml).\n"


if __name__ == "__main__":
    contract = promised()
    for name, parts in offered().items():
        contract[name] = list(dict.fromkeys((*contract.get(name, ()), *parts)))
    CONTRACT.write_text("".join(f"{' '.join((name, '|', *parts))}\n" for name, parts in contract.items()), "utf-8")
    REFERENCE.write_text(reference(), "utf-8")
