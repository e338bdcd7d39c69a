#!/usr/bin/env python3
"""Spoil valid kernels at random, and compare what oxcl and clang say about each mutant.

A mutant has one token dropped, or one type, address space, operator or argument swapped. The compilers agree if both
accept it, or both refuse it with the first error on the same line. The same seed gives the same mutants.

Each input is an OpenCL C file, or a compile_commands.json whose entries give the files and their flags.
"""

import argparse
import json
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

TOKEN = re.compile(
    r"""(?P<comment>//.*|/\*[\s\S]*?\*/)|(?P<directive>^[ \t]*\#[ \t]*(?!define\b)\w+(?:\\\n|.)*)"""
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\.?\d(?:[eEpP][+-]|[\w.])*|\w+"""
    r"|<<=?|>>=?|->|\+\+|--|&&|\|\||\#\#|[-+*/%&|^<>=!]=|\S",
    re.MULTILINE,
)
ERROR = re.compile(r"^(?:(.*?):(\d+):\d+: |[\w.+-]+: )?(?:fatal )?error: (.*)", re.MULTILINE)
SCALARS = ("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double")
TYPES = [scalar + width for scalar in SCALARS for width in ("", "", "", "2", "3", "4", "8", "16")]
TYPES += ["void", "bool", "size_t", "sampler_t", "image2d_t", "event_t"]
SPACES = [prefix + space for space in ("global", "local", "constant", "private") for prefix in ("", "__")]
OPERATORS = ["+", "-", "*", "/", "%", "<<", "&", "&&", "<", "==", "=", "+=", ".", "->", "!", "~", "++"]

Token = re.Match[str]


class Source(NamedTuple):
    path: Path
    flags: list[str]


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Verdict(NamedTuple):
    status: int | None  # None after a time-out.
    errors: dict[str, str]  # The message at each file:line.

    def beside(self, other: "Verdict") -> str:
        """What this verdict has that the other lacks."""
        own = [f"{place} {message}" for place, message in self.errors.items() if place not in other.errors]
        return f"status {self.status}" + "".join(f"; {error}" for error in reversed(own[-2:]))


def drop_token(tokens: list[Token], rng: random.Random) -> Edit | None:
    return Edit(*rng.choice(tokens).span(), " ")


def swap_among(words: Sequence[str]) -> Callable[[list[Token], random.Random], Edit | None]:
    def swap(tokens: list[Token], rng: random.Random) -> Edit | None:
        known = set(words)
        found = [token for token in tokens if token[0] in known]
        if not found:
            return None
        token = rng.choice(found)
        return Edit(*token.span(), f" {rng.choice([word for word in words if word != token[0]])} ")

    return swap


def swap_argument(tokens: list[Token], rng: random.Random) -> Edit | None:
    """Replaces a name or number after `(` or `,` with one from nearby."""
    is_word = [token[0][0].isalnum() or token[0][0] == "_" for token in tokens]
    places = [at for at in range(1, len(tokens)) if is_word[at] and tokens[at - 1][0] in ("(", ",")]
    if not places:
        return None
    at = rng.choice(places)
    others = [tokens[near][0] for near in places if abs(near - at) < 200 and tokens[near][0] != tokens[at][0]]
    return Edit(*tokens[at].span(), rng.choice(others)) if others else None


MUTATIONS = (drop_token, drop_token, swap_among(TYPES), swap_among(SPACES), swap_among(OPERATORS), swap_argument)


def mutate(text: str, rng: random.Random) -> Edit | None:
    tokens = [token for token in TOKEN.finditer(text) if not token.lastgroup]
    return rng.choice(MUTATIONS)(tokens, rng) if tokens else None


def read_sources(path: Path, flags: list[str]) -> list[Source]:
    if path.suffix != ".json":
        return [Source(path, flags)]
    sources = []
    for entry in json.loads(path.read_text()):
        _compiler, *arguments = entry.get("arguments") or shlex.split(entry["command"])
        own = [argument for argument in arguments if argument != entry["file"]]
        sources.append(Source(Path(entry["directory"], entry["file"]), own + flags))
    return sources


def check(compiler: str, source: Source, mutant: Path, every_error: bool) -> Verdict:
    command = [compiler, "--target=spirv64", "-fsyntax-only", "-w", f"-I{source.path.parent}", *source.flags]
    command += ["-ferror-limit=0"] * every_error
    try:
        done = subprocess.run([*command, mutant], capture_output=True, encoding="latin-1", timeout=60, check=False)
    except subprocess.TimeoutExpired:
        return Verdict(None, {})
    errors = {f"{Path(file).name}:{line}": text for file, line, text in reversed(ERROR.findall(done.stderr))}
    first = ERROR.search(done.stderr)
    if first and not every_error:
        errors = {f"{Path(first[1] or '').name}:{first[2] or ''}": first[3]}
    return Verdict(done.returncode, errors)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", type=Path, nargs="+", metavar="INPUT")
    parser.add_argument("--oxcl", default="target/release/oxcl")
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--flags", type=shlex.split, default=[], help="for both compilers: --flags=-cl-std=CL2.0")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=3000)
    parser.add_argument("--at-least", type=float, default=99, metavar="PERCENT", help="the share that must agree")
    parser.add_argument("--every-error", action="store_true", help="compare the lines of all errors, not the first")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="where to save the mutants that they differ on")
    args = parser.parse_args()

    sources = [source for path in args.inputs for source in read_sources(path, args.flags)]
    rng = random.Random(args.seed)
    made = refused = differing = crashes = 0
    with tempfile.TemporaryDirectory() as folder:
        mutant = Path(folder, "mutant.cl")
        while made < args.count:
            source = rng.choice(sources)
            text = source.path.read_text("latin-1")
            if not (edit := mutate(text, rng)):
                continue
            made += 1
            mutated = text[: edit.start] + edit.text + text[edit.end :]
            mutant.write_text(mutated, "latin-1")
            theirs, ours = (check(compiler, source, mutant, args.every_error) for compiler in (args.clang, args.oxcl))
            refused += theirs.status == 1
            crashes += ours.status not in (0, 1)
            if (ours.status, ours.errors.keys()) == (theirs.status, theirs.errors.keys()):
                continue
            differing += 1
            line = text.count("\n", 0, edit.start) + 1
            print(f"mutant {made}: {source.path}:{line}: '{text[edit.start : edit.end]}' -> '{edit.text.strip()}'")
            print("  " + mutated.split("\n")[line - 1].strip()[:160])
            print(f"  clang: {theirs.beside(ours)}\n  oxcl:  {ours.beside(theirs)}", flush=True)
            if args.keep:
                args.keep.mkdir(parents=True, exist_ok=True)
                (args.keep / f"{made}.cl").write_text(mutated, "latin-1")
    share = 100 * (made - differing) / made
    print(f"{made} mutants, {refused} refused by clang; {share:.2f}% agree; {crashes} crashes or hangs")
    return 0 if share >= args.at_least and not crashes else 1


if __name__ == "__main__":
    sys.exit(main())
