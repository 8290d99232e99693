"""Tell a command's patterns, messages and names from the arguments that may be files. In doubt, one is a file."""

import re
from itertools import pairwise

from brain.text.wordlists import word_set

# Their first operand is a pattern or a script.
_SEARCHERS = word_set("ag awk egrep fd fgrep grep jq rg sed yq")
_PATTERN_OPTION = re.compile(r"-[a-zA-Z]*e|--regexp|--expression")
# With one of these, the pattern is given in another way or not at all.
_NO_PATTERN_OPERAND = re.compile(r"-[a-zA-Z]*[ef]|--(?:regexp|expression|from-file|files?(?:=|$))")
_VALUE_OPTION = re.compile(r"-[ABCgmtT]|--(?:include|exclude|exclude-dir|i?glob|type|max-count|context)")
_AWK_VALUE_OPTION = re.compile(r"-[Fv]")
_GIT_TEXT_OPTION = re.compile(r"-[a-z]*m|-[bSG]|--(?:message|grep|author|format|pretty)")
_PRINTERS = word_set("echo printf tr")
# Their bare words name tests, targets and packages.
_BUILDERS = word_set("cargo go gradle jest just make mix mvn npm pnpm pytest rake vitest yarn")
_TEXT_OPTIONS = {"cut": "-d", "sort": "-t", "pytest": "-k", "jest": "-t", "vitest": "-t", "uv": "-k"}
_NAME = re.compile(r"(?!(?:run|exec|env|printenv|config|set|curl|wget|gh|ssh)$)\w[\w:-]*")


def without_texts(program: str, arguments: list[str], passes_on: bool) -> list[str]:
    """With `passes_on`, the script may hand what a command prints to another as its arguments."""
    if program in _SEARCHERS:
        return _without_pattern(program, arguments)
    if program == "git" and arguments[:1] == ["grep"]:
        return _without_pattern("grep", arguments[1:])
    if program == "git":
        return _without_values(arguments, _GIT_TEXT_OPTION)
    if program in _PRINTERS and not passes_on:
        return [word for word in arguments if "*" in word]
    if program in _TEXT_OPTIONS:
        arguments = _without_values(arguments, re.compile(_TEXT_OPTIONS[program]))
    return [word for word in arguments if program not in _BUILDERS or not _NAME.fullmatch(word)]


def _without_pattern(program: str, arguments: list[str]) -> list[str]:
    arguments = [word for word in arguments if word and not word.startswith(("--exclude=", "--exclude-dir="))]
    if any(map(_NO_PATTERN_OPERAND.match, arguments)):
        return _without_values(arguments, _PATTERN_OPTION)
    takes_value = (_AWK_VALUE_OPTION if program == "awk" else _VALUE_OPTION).fullmatch
    for number, (before, word) in enumerate(pairwise(["", *arguments])):
        # To jq, -C is a switch.
        is_value = takes_value(before) and program not in ("jq", "yq")
        if before == "--" or not (word.startswith("-") or is_value):
            options = [] if program == "awk" else arguments[:number]
            return [*options, *arguments[number + 1 :]]
    return arguments


def _without_values(arguments: list[str], option: re.Pattern[str]) -> list[str]:
    pairs = pairwise(["", *arguments])
    return [word for before, word in pairs if not option.fullmatch(before) and not option.fullmatch(word.split("=")[0])]
