"""Split a shell script into its simple commands, without running or expanding anything."""

import os
import re
import shlex
from collections.abc import Iterator

_PIECE = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_TOKEN = re.compile(
    r"(?P<comment>#[^\n]*)|(?P<redirection>(?:\d|&)?(?:<<-|<+|>+)(?!\()[&|]?)|(?P<operator>[<>]?\(|[;&|]+|[)`\n])"
    rf"""|(?P<word>(?:{_PIECE}|[^\s;&|()<>`'"\\])+)|(?P<stray>\S)""",
    re.DOTALL,
)
_SUBSTITUTION = re.compile(r"\$\(((?:[^()]|\([^()]*\))*)|(?<!\\)`([^`]*)`")
_HEREDOC = re.compile(r"(?<!<)<<-?\s*[\"']?(\w+)")
# A line that ends so goes on in the next.
_UNFINISHED = re.compile(r"(?:[&|({]|(?<!\\);|(?:^|; )(?:do|then|else))\Z")
WRITES = ">"


def without_heredocs(script: str) -> tuple[str, str]:
    """Return the script's own lines, and those of its here-documents. One that never ends is none."""
    lines: list[str] = []
    documents: list[str] = []
    waiting: list[str] = []
    end = None
    for line in script.replace("\\\n", " ").split("\n"):
        (waiting if end else lines).append(line)
        if end and line.strip() == end:
            documents += waiting
            end, waiting = None, []
        elif not end and (found := _HEREDOC.search(line)):
            end = found[1]
    return "\n".join([*lines, *waiting]), "\n".join(documents)


def simple_commands(lines: str, start: str = "") -> Iterator[tuple[str, list[str]]]:
    """Yield each command's words with the folder that `cd` has led to. An open quote is a `ValueError`.

    The word `WRITES` stands before a file that takes the command's output.
    """
    folders, words = [start], list[str]()
    for token in _TOKEN.finditer(f"{lines}\n"):
        text = token[0]
        if token["stray"]:
            raise ValueError("a quote is not closed")
        if token["word"]:
            words += shlex.split(text)
            expanded = re.sub(_PIECE, lambda piece: piece[0] if piece[0][0] == '"' else "", text, flags=re.DOTALL)
            for inner in _SUBSTITUTION.finditer(expanded):
                yield from simple_commands(inner[1] or inner[2] or "", folders[-1])
        elif token["redirection"] and ">" in text:
            words.append(WRITES)
        elif token["operator"]:
            yield folders[-1], words
            folders[-1], words = _folder_after(words, folders[-1], start), []
            if text.endswith("("):
                folders.append(folders[-1])
            elif text == ")" and folders[1:]:
                folders.pop()


def _folder_after(words: list[str], folder: str, start: str) -> str:
    match words:
        case ["cd", "-"] | ["popd", *_]:
            return start
        case ["cd" | "pushd", target, *_]:
            return start if "$" in target else os.path.join(folder, target)
    return folder


def on_one_line(script: str) -> str:
    """Write a script as one line that does the same, without its comments; nothing if that cannot be done."""
    script = re.sub(r"[ \t]*\\\n[ \t]*", " ", script.replace("\r\n", "\n"))
    line, position = "", 0
    for token in _TOKEN.finditer(script):
        if token["stray"] or (token["word"] and "\n" in token[0]) or token[0] in ("<<", "<<-"):
            return ""
        gap, position = script[position : token.start()], token.end()
        if token[0] == "\n":
            line += "" if not line or line.endswith(" ") else " " if _UNFINISHED.search(line) else "; "
        elif not token["comment"]:
            line += token[0] if not line or line.endswith(" ") else gap + token[0]
    return line.removesuffix("; ").strip()
