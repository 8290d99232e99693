"""Memory for AI agents, kept as sectioned markdown in git."""

from importlib import import_module

# The stub that type checkers read is the one list of public names. Each is imported when it is first used, so that a
# process loads only the layers that it needs.
with open(f"{__file__}i", encoding="utf-8") as _stub:
    _MODULES = {words[-1]: words[1] for words in map(str.split, _stub) if words[:1] == ["from"]}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'brain' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_MODULES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
