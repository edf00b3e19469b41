"""What a shell command seems to write and read. It is never run, so the answer is only likely."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from memtui.agents.transcripts.events import FileWrite

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
    |(?P<operator><<<|<<-?|[0-9&]?>[>&|]?|&&|\|\||[<|;&()\n])
    |(?P<word>(?:\$'(?:[^'\\]|\\.)*'|'[^']*'|"(?:[^"\\]|\\.)*"|\\[^\n]|[^\s'"\\<>|;&()])+)""",
    re.VERBOSE | re.DOTALL,
)
_WORD_PART = re.compile(
    r"""\$'((?:[^'\\]|\\.)*)'|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^'"\\$]+|\$\w*)""", re.S
)
_VARIABLE = re.compile(r"\\([$`\"\\])|\$(\w+)|\$\{(\w+)\}")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", "'": "'"}
_LONGEST_COMMAND = 200_000
_LONGEST_VALUE = 4096


class ShellEffects(NamedTuple):
    writes: list[FileWrite]
    reads: list[str]
    """Every Markdown file that it names, other than to write it."""


@dataclass
class _Command:
    """One simple command. Its words are still quoted."""

    words: list[str] = field(default_factory=list)
    targets: dict[str, str] = field(default_factory=dict)
    """The redirection for each file that gets its output."""
    given: str = ""
    """Its here-document."""
    is_piped_to: bool = False


def shell_effects(script: str, folder: str) -> ShellEffects:
    """Follow `echo`, `printf` and `cat` into a redirection or `tee`, and `cd`, `rm` and plain variables."""
    effects = ShellEffects([], [])
    if ".md" not in script or len(script) > _LONGEST_COMMAND:
        return effects
    variables, output = {"HOME": os.path.expanduser("~")}, ""
    for command in _commands(script):
        words = [_unquoted(word, variables) for word in command.words]
        while words and (assignment := _ASSIGNMENT.fullmatch(words[0])):
            variables[assignment[1]] = assignment[2][:_LONGEST_VALUE]
            del words[0]
        program, *arguments = words or [""]
        paths = [_path(folder, word) for word in arguments if ".md" in word and "\n" not in word]
        output = _output(program, arguments, command.given or (output if command.is_piped_to else ""))
        targets = {_path(folder, _unquoted(word, variables)): how for word, how in command.targets.items()}
        if program == "cd" and arguments:
            folder = _path(folder, arguments[-1])
        elif program == "tee":
            targets |= dict.fromkeys(paths, ">>" if {"-a", "--append"} & set(arguments) else ">")
        elif program == "rm":
            effects.writes.extend(FileWrite(path, replaces_all=True, is_certain=False) for path in paths)
        elif program not in ("echo", "printf"):
            effects.reads.extend(paths)
        for path, how in targets.items() if output else ():
            effects.writes.append(FileWrite(path, output.split("\n"), (), how == ">", is_certain=False))
    return effects


def _path(folder: str, word: str) -> str:
    return os.path.normpath(os.path.join(folder, word))


def _commands(script: str) -> Iterator[_Command]:
    line, operator, at = [_Command()], "", 0
    endings: list[tuple[_Command, str]] = []
    while token := _TOKEN.search(script, at):
        at, command = token.end(), line[-1]
        if word := token["word"]:
            if operator in ("<<", "<<-"):
                endings.append((command, _unquoted(word, {})))
            elif operator == "<<<":
                command.given = _unquoted(word, {})
            elif operator.lstrip("1&") in (">", ">>", ">|"):
                command.targets[word] = operator.strip("1&|")
            elif ">" not in operator:
                command.words.append(word)
            operator = ""
        elif token[0] == "\n":
            if script[token.start() - 1] == "\\":
                continue
            for reader, ending in endings:
                end = re.compile(rf"^\t*{re.escape(ending)}$", re.MULTILINE).search(script, at)
                reader.given, at = (
                    (script[at : end.start()], end.end()) if end else (script[at:], len(script))
                )
            yield from line
            line, endings = [_Command()], []
        elif token["operator"] and ("<" in token[0] or ">" in token[0]):
            operator = token[0]
        elif token["operator"]:
            line.append(_Command(is_piped_to=token[0] == "|"))
    yield from line


def _unquoted(word: str, variables: dict[str, str]) -> str:
    def expanded(match: re.Match[str]) -> str:
        return match[1] or variables.get(match[2] or match[3], match[0])

    def plain(match: re.Match[str]) -> str:
        with_escapes, single, double, escaped, bare = match.groups("")
        return _unescaped(with_escapes) + single + escaped + _VARIABLE.sub(expanded, double + bare)

    word = re.sub(r"^~(?=/|$)|(?<==)~(?=/)", "$HOME", word) if "'" not in word else word
    return _WORD_PART.sub(plain, re.sub(r"^\$\{(\w+)\}(?!\w)", r"$\1", word))


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), text)


def _output(program: str, arguments: list[str], given: str) -> str:
    """Return what a command prints, where its own words tell."""
    if program == "tee" or (program == "cat" and arguments in ([], ["-"])):
        return given
    if program == "echo":
        options = arguments[0] if arguments and re.fullmatch(r"-[neE]+", arguments[0]) else ""
        text = " ".join(arguments[bool(options) :])
        return _unescaped(text) if "e" in options else text
    if program == "printf" and (arguments := arguments[arguments[:1] == ["--"] :]):
        first, *pieces = (piece.replace("%%", "%") for piece in _unescaped(arguments[0]).split("%s"))
        text, values = "", arguments[1:]
        while not text or (pieces and values):
            filled = zip([*values, *[""] * len(pieces)], pieces, strict=False)
            text += first + "".join(value + piece for value, piece in filled) or "\n"
            values = values[len(pieces) :]
        return text
    return ""
