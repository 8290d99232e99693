"""Let the workspace's resident process answer `brain digest`, if it is running. That saves the imports."""

import os
import sys

from brain.integrations.resident.client import hand_over, new_request

_SECONDS = 0.25
_WORKSPACE_OPTIONS = ("-w", "--workspace")
_COMMON_OPTIONS = (*_WORKSPACE_OPTIONS, "--now", "--as-of")


def split_off_options(arguments: list[str]) -> tuple[list[str], list[str]]:
    """People write `brain digest QUERY --as-of DATE` as readily as the other way round."""
    common: list[str] = []
    rest: list[str] = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            rest += [argument, *remaining]
        elif argument.partition("=")[0] in _COMMON_OPTIONS:
            value = None if "=" in argument else next(remaining, None)
            common += [argument] if value is None else [argument, value]
        else:
            rest.append(argument)
    return common, rest


def forwarded(arguments: list[str]) -> bool:
    """Print the resident process's answer, and tell whether there was one."""
    common, rest = split_off_options(arguments)
    streams = sys.stdout, sys.stderr
    # The help is laid out for the terminal's width.
    if rest[:1] != ["digest"] or "--help" in rest or not all(hasattr(stream, "buffer") for stream in streams):
        return False
    try:
        if not (workspace := _likely_workspace(common)):
            return False
        request = new_request("digest", arguments=arguments, streams=[(s.encoding, s.isatty()) for s in streams])
        channel = hand_over(workspace, request, _SECONDS)
        if not channel or (writes := channel.receive()) is None:
            return False
        for number, data in writes:
            streams[number].buffer.write(data)
            streams[number].buffer.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os._exit(1)
    return True


def _likely_workspace(common: list[str]) -> str | None:
    """Choose whose resident process to ask. It finds the workspace again, so a wrong guess changes no answer."""
    named = os.environ.get("BRAIN_WORKSPACE")
    for index, argument in enumerate(common):
        option, _, value = argument.partition("=")
        if option in _WORKSPACE_OPTIONS:
            named = value or "".join(common[index + 1 : index + 2])
    if named:
        return named
    try:
        folder = os.getcwd()
        while not os.path.isfile(os.path.join(folder, "brain.toml")):
            if folder == os.path.dirname(folder):
                return _connected_workspace()
            folder = os.path.dirname(folder)
    except Exception:  # The command reports it.
        return None
    return folder


def _connected_workspace() -> str | None:
    from pathlib import Path

    from brain.integrations.coding_agents.projects import registry_file, workspace_for

    return workspace_for(Path.cwd(), registry_file())
