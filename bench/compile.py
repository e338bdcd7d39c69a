#!/usr/bin/env python3
"""Time oxcl beside clang on small and large kernels: CPU time and peak memory of the whole process.

The large kernels come from Debian's hashcat-data and darktable packages, which are unpacked under target/bench on the
first run. Nothing is installed. Needs clang and GNU time.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
# Clang's side of "spirv" stops at bitcode, which is less work than its SPIR-V back end, and never fails.
MODES = {
    "check": (["--target=spirv64", "-fsyntax-only"], ["--target=spirv64", "-fsyntax-only"]),
    "spirv": (["--target=spirv64", "-c", "-O0"], ["--target=spir64", "-emit-llvm", "-c", "-O0"]),
}


class Job(NamedTuple):
    name: str
    source: Path
    flags: list[str]


class Cost(NamedTuple):
    milliseconds: float
    mebibytes: float


def unpack(package: str, cache: Path) -> Path:
    folder = cache / package
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as work:
            subprocess.run(["apt-get", "download", "-qq", package], cwd=work, check=True)
            subprocess.run(["dpkg-deb", "-x", *Path(work).glob("*.deb"), f"{work}/tree"], check=True)
            Path(work, "tree").rename(folder)
    return folder / "usr/share"


def hashcat(folder: Path, name: str, file: str, own: str) -> Job:
    """With the macros that hashcat passes for a GPU."""
    common = f"KERNEL_STATIC XM2S(x)=#x M2S(x)=XM2S(x) VENDOR_ID=1 DEVICE_TYPE=4 LOCAL_MEM_TYPE=1 VECT_SIZE=1 {own}"
    macros = [f"INCLUDE_PATH={folder}", *common.split(), *(f"DGST_R{index}={index}" for index in range(4))]
    return Job(f"hashcat {name}", folder / file, [f"-D{macro}" for macro in macros])


def jobs(cache: Path) -> list[Job]:
    crackers = unpack("hashcat-data", cache) / "hashcat/OpenCL"
    filters = unpack("darktable", cache) / "darktable/kernels"
    return [
        Job("saxpy", ROOT / "examples/saxpy.cl", []),
        Job("darktable basic.cl", filters / "basic.cl", ["-cl-fast-relaxed-math"]),
        hashcat(crackers, "MD5", "m00000_a0-optimized.cl", "DGST_ELEM=4 KERN_TYPE=0"),
        hashcat(crackers, "TrueCrypt", "m06221-pure.cl", "DGST_ELEM=32 KERN_TYPE=6221"),
    ]


def cpu_milliseconds(command: list[str]) -> float:
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return 1000 * (usage.ru_utime + usage.ru_stime)


def peak_mebibytes(command: list[str]) -> float:
    """Through GNU time, since a child of this process would start from its peak."""
    done = subprocess.run(["time", "-f%M", *command], capture_output=True, text=True, check=True)
    return int(done.stderr.split()[-1]) / 1024


def race(commands: list[list[str]], runs: int) -> list[Cost]:
    """The commands take turns, so that both see the same machine. The best time of each counts."""
    peaks = [peak_mebibytes(command) for command in commands]
    rounds = [[cpu_milliseconds(command) for command in commands] for _ in range(runs)]
    return [Cost(min(times), peak) for times, peak in zip(zip(*rounds, strict=True), peaks, strict=True)]


def race_cxx(oxcl: str, clang: str, runs: int) -> None:
    """Checks each of the C++ test programs, and prints one line for them all."""
    flags = ["--target=spirv64", "-cl-std=CLC++2021", "-fsyntax-only", "-w"]
    programs = sorted(ROOT.glob("tests/cxx/programs/*.clcpp"))
    costs = [race([[compiler, *flags, str(program)] for compiler in (oxcl, clang)], runs) for program in programs]
    ours, theirs = (sum(cost.milliseconds for cost in side) for side in zip(*costs, strict=True))
    least = min(their.milliseconds / our.milliseconds for our, their in costs)
    print(f"\n{len(programs)} C++ programs, check: oxcl {ours:.0f} ms, clang {theirs:.0f} ms", end=", ")
    print(f"{theirs / ours:.0f}× faster in all and at least {least:.0f}× on each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--oxcl", default=str(ROOT / "target/release/oxcl"))
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--cache", type=Path, default=ROOT / "target/bench", metavar="DIR")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    args = parser.parse_args()

    results = []
    print("| Kernel | Mode | oxcl, ms | clang, ms | Faster by | oxcl, MiB | clang, MiB |\n|---|---|" + "--:|" * 5)
    with tempfile.TemporaryDirectory() as work:
        for job in jobs(args.cache.resolve()):
            for mode, (our_flags, their_flags) in MODES.items():
                tail = ["-w", *job.flags, str(job.source), "-o", f"{work}/output"]
                ours, theirs = race([[args.oxcl, *our_flags, *tail], [args.clang, *their_flags, *tail]], args.runs)
                times = f"{ours.milliseconds:.1f} | {theirs.milliseconds:.0f}"
                ratio = theirs.milliseconds / ours.milliseconds
                print(f"| {job.name} | {mode} | {times} | {ratio:.0f}× | {ours.mebibytes:.0f} | {theirs.mebibytes:.0f} |")
                results.append({"kernel": job.name, "mode": mode, "oxcl": ours._asdict(), "clang": theirs._asdict()})
    race_cxx(args.oxcl, args.clang, args.runs)
    if args.json:
        args.json.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
