#!/usr/bin/env python3
"""Compare oxcl's linked AMD GPU code objects with clang's: interface, code size, registers and build time.

An input is a .cl file, a folder of them, or a JSON list of {"suite", "file", "flags"}. Needs clang, ld.lld,
llvm-readelf and llvm-objdump of one version. Exits with 1 if oxcl fails a job or gives a kernel another interface.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean


@dataclass
class Job:
    suite: str
    file: str
    flags: list[str]


@dataclass
class Kernel:
    """`interface` is what a driver needs to launch it: its arguments, hidden ones included, and its LDS."""

    interface: list[str]
    vgprs: int
    instructions: int


@dataclass
class Totals:
    """Each ratio is oxcl's figure over clang's, and each pair is oxcl's CPU seconds, then clang's."""

    instructions: list[float] = field(default_factory=list)
    vgprs: list[float] = field(default_factory=list)
    seconds: list[tuple[float, float]] = field(default_factory=list)


def read_jobs(path: Path, sample: int | None) -> list[Job]:
    if path.suffix != ".json":
        files = sorted(path.glob("*.cl")) if path.is_dir() else [path]
        return [Job(path.stem, str(file), []) for file in files]
    rows = [row for row in json.loads(path.read_text()) if "amdgcn" in row.get("modes", ["amdgcn"])]
    count = min(sample or len(rows), len(rows))
    rows = [rows[index * len(rows) // count] for index in range(count)]
    return [Job(row["suite"], row["file"], row["flags"]) for row in rows]


def cpu_seconds(command: list[str]) -> float | None:
    """The time of the command and its children, or None if it fails."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return None if child.returncode else usage.ru_utime + usage.ru_stime


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def instruction_counts(code: Path, llvm: str) -> dict[str, int]:
    """For each function, its instructions and those of every function that it reaches."""
    symbols = re.findall(r"(\w+) +(\d+) FUNC .* (\S+)$", output_of(f"llvm-readelf{llvm}", "-sW", code), re.MULTILINE)
    ends = {int(start, 16): int(start, 16) + int(size) for start, size, _ in symbols}
    own: dict[int, int] = defaultdict(int)
    callees: dict[int, set[int]] = defaultdict(set)
    function = counter = 0
    listing = output_of(f"llvm-objdump{llvm}", "-d", code)
    for text, digits in re.findall(r"^\t(.*?) *// ([0-9A-F]+):", listing, re.MULTILINE):
        address = int(digits, 16)
        function = address if address in ends else function
        own[function] += address < ends.get(function, 0)
        # A call adds a constant to the address of the instruction after an s_getpc.
        if text.startswith("s_getpc"):
            counter = address + 4
        elif counter and (distance := re.fullmatch(r"s_add\w*_u32 .*, (0x\w+)", text)):
            callees[function].add((counter + int(distance[1], 16)) % 2**32)
            counter = 0

    def reached(start: int) -> set[int]:
        seen, pending = {start}, [start]
        while pending:
            new = callees[pending.pop()] - seen
            seen |= new
            pending += new
        return seen

    return {name: sum(own[part] for part in reached(int(start, 16))) for start, _, name in symbols}


def kernels(code: Path, llvm: str) -> dict[str, Kernel]:
    counts, found = instruction_counts(code, llvm), {}
    for entry in re.split(r"^  - (?=\.)", output_of(f"llvm-readelf{llvm}", "--notes", code), flags=re.MULTILINE)[1:]:
        entry = "    " + entry
        values = dict(re.findall(r"^    \.(\w+): +(\S+)", entry, re.MULTILINE))
        interface = [" ".join(line.split()) for line in re.findall(r"^      [- ] (\..*)", entry, re.MULTILINE)]
        # The optimiser infers the access, and clang has its own way to spell a pointer to an array.
        interface = [line for line in interface if not re.match(r"\.actual_access|\.type_name.*\[", line)]
        interface += [f"{key} {values[key]}" for key in ("group_segment_fixed_size", "kernarg_segment_size")]
        found[values["name"]] = Kernel(interface, int(values["vgpr_count"]), counts[values["name"]])
    return found


def compare(job: Job, cpu: str, args: argparse.Namespace, totals: Totals) -> list[str]:
    """Adds the job's figures to the totals, and returns its faults."""
    flags = ["--target=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-O3", f"--rocm-device-lib-path={args.libraries}"]
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, "oxcl"), Path(folder, "clang")]
        compilers = [args.oxcl, f"clang{args.llvm}"]
        commands = [[cc, *flags, *job.flags, job.file, "-o", str(out)] for cc, out in zip(compilers, outputs)]
        runs: list[tuple[float, float]] = []
        while len(runs) < args.runs and sum(map(sum, runs)) < args.seconds:
            our_time, their_time = map(cpu_seconds, commands)
            if their_time is None:
                print(f"left out, as clang cannot link it: {job.file}")
                return []
            if our_time is None:
                return ["oxcl failed"]
            runs.append((our_time, their_time))
        undefined = re.findall(r" UND (\S+)", output_of(f"llvm-readelf{args.llvm}", "-sW", outputs[0]))
        ours, theirs = (kernels(output, args.llvm) for output in outputs)

    totals.seconds.append((min(run[0] for run in runs), min(run[1] for run in runs)))
    if args.verbose:
        print("{} {}: {:.3f} s, {:.3f} s".format(cpu, job.file, *totals.seconds[-1]), flush=True)
    faults = [f"undefined symbol {name}" for name in undefined]
    faults += [f"only one has the kernel {name}" for name in ours.keys() ^ theirs.keys()]
    for name in sorted(ours.keys() & theirs.keys()):
        a, b = ours[name], theirs[name]
        if a.interface != b.interface:
            faults.append(f"{name} differs in {sorted(set(a.interface) ^ set(b.interface))}")
        totals.instructions.append(a.instructions / b.instructions)
        totals.vgprs.append(max(a.vgprs, 1) / max(b.vgprs, 1))
        if args.verbose and (a.instructions, a.vgprs) != (b.instructions, b.vgprs):
            print(f"  {name}: {a.instructions} and {b.instructions} instructions, {a.vgprs} and {b.vgprs} VGPRs")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("oxcl", help="the compiler")
    parser.add_argument("libraries", help="the folder of the ROCm device libraries")
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("--cpus", default="gfx90a,gfx1100")
    parser.add_argument("--llvm", default="-22", metavar="SUFFIX", help="what follows the names of LLVM's tools")
    parser.add_argument("--sample", type=int, metavar="N", help="at most N evenly spaced jobs of each JSON list")
    parser.add_argument("--runs", type=int, default=3, help="the best of this many counts")
    parser.add_argument("--seconds", type=float, default=5, help="stop repeating a job after this long")
    parser.add_argument("--verbose", action="store_true")
    args = parser.parse_args()

    results: dict[tuple[str, str], Totals] = defaultdict(Totals)
    failures = 0
    for job in (job for path in args.inputs for job in read_jobs(path, args.sample)):
        for cpu in args.cpus.split(","):
            for fault in compare(job, cpu, args, results[job.suite, cpu]):
                print(f"FAIL {cpu} {job.file}: {fault}", flush=True)
                failures += 1

    print("suite        cpu       jobs  kernels  instructions  VGPRs   oxcl s  clang s  speed-up")
    for (suite, cpu), totals in results.items():
        if totals.instructions:
            ours, theirs = zip(*totals.seconds)
            print(
                f"{suite:13}{cpu:9}{len(ours):5}{len(totals.vgprs):9}{geometric_mean(totals.instructions):14.3f}"
                f"{geometric_mean(totals.vgprs):7.3f}{sum(ours):9.2f}{sum(theirs):9.2f}"
                f"{geometric_mean(theirs) / geometric_mean(ours):9.2f}x"
            )
    print(f"{failures} faults. Instructions and VGPRs are oxcl's over clang's; all ratios are geometric means.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
