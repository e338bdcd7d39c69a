#!/usr/bin/env python3
"""Run the self-checking kernels of tests/spirv/execute on an OpenCL driver, through oxcl's SPIR-V.

Needs pyopencl, and a driver that takes SPIR-V; OCL_ICD_VENDORS picks it. A file passes when every
line with a CHECK was reached and held for every work-item. Its kernels run in the order written,
each on GLOBAL_SIZE work-items, in a process of the file's own, since drivers do crash.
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

TESTS = Path(__file__).resolve().parent.parent / "tests/spirv/execute"
GLOBAL_SIZE, LOCAL_SIZE, SCRATCH_INTS = 128, 32, 4096  # As in check.h.
PIPE_PACKETS, IMAGE_SIDE = 256, 16
HELD = 1
KERNEL = re.compile(r"^TEST\((\w+)(.*)\)", re.MULTILINE)


class Device:
    """A context with the objects that a file's kernels share."""

    def __init__(self) -> None:
        self.context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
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
    device = Device()
    if "get_default_queue" in source:
        device.add_device_queue()
    if compiler:
        command = [*compiler, *flags, "-c", str(path), "-o", "-"]
        module = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        program = cl.Program(device.context, module).build()
    else:
        program = cl.Program(device.context, source).build([*flags, "-I", str(path.parent)])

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
    parser.add_argument("files", nargs="*", type=Path, default=sorted(TESTS.glob("*.cl")))
    how = parser.add_mutually_exclusive_group(required=True)
    how.add_argument("--compiler", metavar="COMMAND", help="oxcl, with any options, quoted")
    how.add_argument("--native", action="store_true", help="test the tests: use no SPIR-V")
    args = parser.parse_args()
    warnings.simplefilter("ignore", cl.CompilerWarning)

    if len(args.files) == 1:
        faults = run_file(args.files[0], None if args.native else shlex.split(args.compiler))
        sys.stdout.writelines(f"{fault}\n" for fault in faults)
        return 1 if faults else 0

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
