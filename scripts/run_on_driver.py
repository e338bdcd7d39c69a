#!/usr/bin/env python3
"""Run tests/spirv/execute and tests/cxx/programs on an OpenCL driver, through oxcl's SPIR-V.

Needs pyopencl, and uses the first device that takes SPIR-V. Each file has a process of its own, since
drivers do crash. One with a LAUNCH line passes when its buffers end as its ARG lines say. Any other checks itself: its
kernels run in the order written, and every line with a CHECK must be reached and hold for every work-item.
"""

import argparse
import re
import shlex
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

TESTS = Path(__file__).resolve().parent.parent / "tests"
FILES = sorted([*TESTS.glob("spirv/execute/*.cl*"), *TESTS.glob("cxx/programs/*.clcpp")])
GLOBAL_SIZE, LOCAL_SIZE, SCRATCH_INTS = 128, 32, 4096  # As in check.h.
PIPE_PACKETS, IMAGE_SIDE = 256, 16
HELD = 1
KERNEL = re.compile(r"^TEST\((\w+)(.*)\)", re.MULTILINE)
LAUNCH = re.compile(r"^// LAUNCH: (.*)", re.MULTILINE)
ARGUMENT = re.compile(r"^// ARG: int(?:\[(\d+)\])? = (.*?)(?: -> (.*))?$", re.MULTILINE)


def choose_device(needs_spirv: bool) -> Any:
    devices = (device for platform in cl.get_platforms() for device in platform.get_devices())
    suitable = (device for device in devices if not needs_spirv or takes_spirv(device))
    return next(suitable, None) or sys.exit("no OpenCL device takes SPIR-V; 'oxcl exec --' gives a command one")


def takes_spirv(device: Any) -> bool:
    # The query came with OpenCL 2.1, and with this extension.
    can_tell = device.version >= "OpenCL 2.1" or "cl_khr_il_program" in device.extensions
    return bool(can_tell and "SPIR-V" in device.il_version)


class Device:
    """A context with the objects that a file's kernels share."""

    def __init__(self, needs_spirv: bool) -> None:
        self.context = cl.Context([choose_device(needs_spirv)])
        self.queue = cl.CommandQueue(self.context)
        self.objects: dict[str, Any] = {}

    def buffer(self, contents: Any) -> Any:
        return cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=contents)

    def add_device_queue(self) -> None:
        flags = cl.command_queue_properties
        on_device = flags.ON_DEVICE | flags.ON_DEVICE_DEFAULT | flags.OUT_OF_ORDER_EXEC_MODE_ENABLE
        self.device_queue = cl.CommandQueue(self.context, properties=on_device)

    def argument(self, parameter: str) -> Any:
        """The pipe of ints or the image with this parameter's name; that tells its channel type."""
        name = parameter.split()[-1]
        if name in self.objects:
            return self.objects[name]
        flags = cl.mem_flags.READ_WRITE
        if " pipe " in parameter:
            self.objects[name] = cl.Pipe(self.context, flags, 4, PIPE_PACKETS, ())
        else:
            channels = cl.ImageFormat(cl.channel_order.RGBA, getattr(cl.channel_type, name.upper()))
            shape = (IMAGE_SIDE, IMAGE_SIDE // 2, 4)[: 3 if "image3d_t" in parameter else 2]
            self.objects[name] = cl.create_image(self.context, flags, channels, shape=shape)
        return self.objects[name]


def run_file(path: Path, compiler: list[str] | None) -> list[str]:
    """Return what went wrong. Without a compiler, the driver builds the source itself."""
    source = path.read_text()
    flags = re.findall(r" (-cl-std=\S+|-D\S+)", source.partition("\n")[0])
    device = Device(needs_spirv=bool(compiler))
    if "get_default_queue" in source:
        device.add_device_queue()
    if compiler:
        command = [*compiler, *flags, "-c", str(path), "-o", "-"]
        module = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        program = cl.Program(device.context, module).build()
    else:
        program = cl.Program(device.context, source).build([*flags, "-I", str(path.parent)])
    if launch := LAUNCH.search(source):
        return run_launch(device, program, path, *launch[1].split())
    return run_self_checks(device, program, path)


def run_launch(device: Device, program: Any, path: Path, name: str, size: str = "1", group: str = "1") -> list[str]:
    """Follow the ARG lines, which must be of ints."""
    lines = ARGUMENT.findall(path.read_text())
    values = [np.array(before.split(), np.int32) for _, before, _ in lines]
    arguments = [device.buffer(np.resize(it, int(count))) if count else it[0] for it, (count, *_) in zip(values, lines)]
    cl.Kernel(program, name)(device.queue, (int(size),), (int(group),), *arguments)
    faults = []
    for argument, (_, _, after) in zip(arguments, lines):
        if after:
            found = np.empty(len(after.split()), np.int32)
            cl.enqueue_copy(device.queue, found, argument)
            if found.tolist() != [int(word) for word in after.split()]:
                faults.append(f"{path}: expected {after}, found {found}")
    return faults


def run_self_checks(device: Device, program: Any, path: Path) -> list[str]:
    source = path.read_text()
    lines = source.splitlines()
    verdicts = np.zeros(len(lines) + 1, np.int32)
    shared = [device.buffer(verdicts), device.buffer(np.zeros(SCRATCH_INTS, np.int32))]
    for name, more in KERNEL.findall(source):
        arguments = [*shared, *map(device.argument, more.split(",")[1:])]
        cl.Kernel(program, name)(device.queue, (GLOBAL_SIZE,), (LOCAL_SIZE,), *arguments)
        device.queue.finish()
    cl.enqueue_copy(device.queue, verdicts, shared[0])
    return [
        f"{path}:{number}: {'failed' if verdicts[number] else 'not reached'}: {line.strip()}"
        for number, line in enumerate(lines, 1)
        if "CHECK(" in line and verdicts[number] != HELD
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=FILES)
    how = parser.add_mutually_exclusive_group(required=True)
    how.add_argument("--compiler", metavar="COMMAND", help="oxcl, with any options, quoted")
    how.add_argument("--native", action="store_true", help="test the tests: use no SPIR-V")
    args = parser.parse_args()
    warnings.simplefilter("ignore", cl.CompilerWarning)

    if len(args.files) == 1:
        faults = run_file(args.files[0], None if args.native else shlex.split(args.compiler))
        sys.stdout.writelines(f"{fault}\n" for fault in faults)
        return 1 if faults else 0

    print(f"on {choose_device(not args.native).name}", flush=True)
    failed = 0
    for path in args.files:
        option = "--native" if args.native else f"--compiler={args.compiler}"
        child = subprocess.run([sys.executable, __file__, option, str(path)], check=False)
        print(f"{'FAIL' if child.returncode else 'ok  '} {path.name}", flush=True)
        failed += child.returncode != 0
    print(f"{len(args.files) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
