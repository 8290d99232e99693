"""Tell from a shell command's wording what it reads. What is not known to stay in the project does not."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from brain.integrations.claude_code.operands import without_texts
from brain.integrations.claude_code.shell import WRITES, simple_commands, without_heredocs
from brain.text.wordlists import word_set

_INTERPRETERS = word_set("python node ruby perl php deno bun tsx")
_PROGRAMS = _INTERPRETERS | word_set(
    """[ [[ : ag awk basename cat cd chmod cmp comm cp cut date diff dirname du echo egrep exit export false fd fgrep
    file find for grep head jq kill ln ls mkdir mv nl popd printenv printf pushd pwd realpath rg rm rmdir sed seq set
    sleep sort stat tail tee test touch tr tree true type uniq unset wait wc which yq done fi alembic bazel biome black
    bundle cargo clang cmake composer coverage ctest dart docker docker-compose dotnet elixir eslint flake8 flutter g++
    gcc git go gofmt golangci-lint gradle gradlew hatch isort java javac jest just make mix mocha mvn mvnw mypy next
    ninja nox npm nx pdm phpunit pip playwright pnpm poetry pre-commit prettier prisma pylint pyright pytest rails rake
    rspec rubocop ruff rustc sbt shellcheck swift task tox tsc turbo uv vite vitest webpack yarn zig"""
)
# These run the rest of their line, or a script.
_WRAPPERS = word_set(
    """! { } . bash command do elif else env exec if nice nohup npx sh source sudo then time timeout until while
    xargs zsh"""
)
_RUNNERS = word_set("uv poetry pdm hatch bundle pnpm npm yarn")
_FETCHING = word_set("clone fetch pull ls-remote submodule view info search download audit dlx logs")
_FETCHERS = _RUNNERS | word_set("git docker docker-compose pip cargo composer")
# Subcommands that have subcommands of their own.
_GROUPS = word_set("compose container image npm pip service stack")
_REMOTE = re.compile(r"://(?!(?:localhost|127\.0\.0\.1)[:/\s\"'])|\b(?:curl|wget|gh|ssh|scp|rsync|nc)\s")
_CODE_LEAVES = re.compile(
    r"urllib|requests|http|socket|fetch|subprocess|child_process|expanduser|home|[\"'](?:~|/\w|\.\./)"
)
# How awk runs a command, and how awk or sed reads another file.
_SCRIPT_LEAVES = re.compile(r"\bsystem\s*\(|\bgetline\b|(?:^|[;\d$]|/ ?)(?:[rR] +(?:[/~]|\.\.))")
_CODE_READS_ENVIRONMENT = re.compile(r"(?i:environ\b|getenv|dotenv)|\.env\b|\bENV\b|\$_(?:ENV|SERVER)|phpinfo")
_FILTER_READS_ENVIRONMENT = re.compile(r"\bENVIRON\b|\$ENV\b|(?<![\w.\"/])env\b(?![\"/])")
_PRINTS_SETTINGS = re.compile(
    r"(?:set|(?:export|declare|typeset)(?: -\w+)*)$|printenv\b"
    r"|(?=.* (?:run|exec) |ssh ).* (?:env(?: -\S{1,9}){0,3}$|printenv\b)"
    r"|(?:docker|podman).* (?:config|convert|inspect)(?![\w./-])(?! (?:-q|--quiet|--services)\b)"
    r"|(?:kubectl|oc) .*\bsecrets?\b|(?:heroku|p?npm|yarn) config\b(?! set)|\S+ auth token\b|.*/proc/\S{1,20}/environ"
)
_SOURCE_FILE = re.compile(r"[\w./-]+\.(?:py|[cm]?[jt]sx?|rb|pl|php)")
_SETTING = re.compile(r"\w+=|-|\d+[smh]?$")
_MAX_CHARS = 50_000


@dataclass(frozen=True)
class _Command:
    """A simple command. `operands` leaves out its patterns and messages, and `written` takes its output."""

    folder: str
    # The wrappers and variables in front of the program.
    opening: list[str]
    program: str
    arguments: list[str]
    operands: list[str]
    written: list[str]
    documents: str

    @property
    def name(self) -> str:
        name = os.path.basename(self.program).rstrip("0123456789.")
        is_run = name in _RUNNERS and self.arguments[:1] in (["run"], ["exec"])
        return "python" if is_run and not _INTERPRETERS.isdisjoint(w.rstrip("3") for w in self.arguments) else name

    @property
    def words(self) -> list[str]:
        return [*self.opening, self.program, *self.operands]


def stays_inside(script: str, is_inside: Callable[[str], bool]) -> bool:
    """`is_inside` judges a path from the folder that the script starts in."""
    commands = _parsed(script)
    return commands is not None and all(_is_local(command, is_inside) for command in commands)


def named_by(script: str) -> list[str]:
    """List the parts of a script that may name a file, which is all of one that cannot be read."""
    if (commands := _parsed(script)) is None:
        return [script]
    code = (c.documents for c in commands if c.name in _INTERPRETERS or not c.program)
    return [*code, *(word for command in commands for word in (*command.words, *command.written))]


def prints_environment(script: str) -> bool:
    """Tell whether it may show variables, or settings that have their values filled in."""
    commands = _parsed(script)
    return bool(re.search(r"\b(?:print)?env|\bENV", script)) if commands is None else any(map(_prints, commands))


def _parsed(script: str) -> list[_Command] | None:
    try:
        return list(_commands(script, "")) if len(script) <= _MAX_CHARS else None
    except (ValueError, RecursionError):
        return None


def _commands(script: str, start: str) -> Iterator[_Command]:
    lines, documents = without_heredocs(script)
    # What `echo` prints may then become another command's path.
    passes_on = bool(re.search(r"\bxargs\b|\bread\b|(?:\$\(|`)\s*(?:echo|printf)|\|\s*(?:ba|z)?sh\b", lines))
    for folder, given in simple_commands(lines, start):
        written = [word for before, word in pairwise(given) if before == WRITES]
        words = [word for before, word in pairwise(["", *given]) if WRITES not in (before, word)]
        at = next((n for n, word in enumerate(words) if word not in _WRAPPERS and not _SETTING.match(word)), len(words))
        program, *arguments = words[at:] or [""]
        if any(map(str.isspace, program)):  # As in `bash -c "..."`.
            yield from _commands(program, folder)
        elif given:
            operands = without_texts(os.path.basename(program), arguments, passes_on)
            yield _Command(folder, words[:at], program, arguments, operands, written, documents)


def _is_local(command: _Command, is_inside: Callable[[str], bool]) -> bool:
    name, words, rest = command.name, command.words, command.arguments
    paths = (word.rpartition("=")[2] for word in words if not any(map(str.isspace, word)) or word[0] in "/~.$")
    for path in (path for path in paths if path != "/dev/null" and "://" not in path):
        if not is_inside(path if path.startswith(("~", "$")) else os.path.join(command.folder, path)):
            return False
    if _REMOTE.search(" ".join([*words, ""])):
        return False
    if not command.program:
        return not command.documents and command.opening[-1:] not in (["sh"], ["bash"])
    if (name == "cd" and not rest) or (name in _FETCHERS and not _FETCHING.isdisjoint(_subcommands(rest))):
        return False
    if name.startswith("docker"):
        return {"run", "exec"}.isdisjoint(rest)
    if name in _INTERPRETERS:
        code = (word for word in rest if "(" in word or word[:4] == "http")
        return not _CODE_LEAVES.search(" ".join([command.documents, *code]))
    if name in ("awk", "sed"):
        return not any(map(_SCRIPT_LEAVES.search, rest))
    return name in _PROGRAMS or "/" in command.program or command.program.endswith(".sh")


def _subcommands(arguments: list[str]) -> Iterator[str]:
    """Yield the words that may be the subcommand. One after an option may instead be that option's value."""
    for before, word in pairwise(["", *arguments]):
        if not word.startswith(("-", "+")):
            yield word
            if word not in _GROUPS and not before.startswith("-"):
                return


def _prints(command: _Command) -> bool:
    # To `env -u NAME`, the name is no program.
    if "env" in command.opening and (not command.program or (command.opening[-1] == "-u" and not command.arguments)):
        return True
    if command.name in _INTERPRETERS:
        code = (word for word in command.arguments if not _SOURCE_FILE.fullmatch(word))
        return any(map(_CODE_READS_ENVIRONMENT.search, (command.documents, *code)))
    if command.name in ("awk", "jq", "yq"):
        return any(map(_FILTER_READS_ENVIRONMENT.search, command.arguments))
    program = os.path.basename(command.program)
    return program == "env" or bool(_PRINTS_SETTINGS.match(" ".join([program, *command.operands])))
