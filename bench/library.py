#!/usr/bin/env python3
"""Times builtin functions on several OpenCL drivers in one run: bench/library.py NAME=VENDORS_DIR...

Each kernel maps one function over an array that stays in the cache. The figure is nanoseconds for each value on
one core, from the quickest of many launches. Needs numpy and pyopencl.
"""

import argparse
import json
import os
import subprocess
import sys
import time

ITEMS = 1 << 14
REPEATS = 16
WARM_UP = 0.3
LAUNCHES = 40

FLOAT = [
    *("exp(x)", "log(x)", "pow(x,y)", "sin(x)", "sin(x)+cos(x)", "tan(x)", "atan2(x,y)", "acos(x/9)", "tanh(x)"),
    *("erf(x)", "cbrt(x)", "hypot(x,y)", "fmod(x,y)", "rsqrt(x)", "length((T3)(x,y,1))"),
    *("native_exp(x)", "native_log(x)", "native_sin(x)", "native_powr(x,y)"),
]
DOUBLE = ["exp(x)", "log(x)", "pow(x,y)", "sin(x)", "atan2(x,y)", "erfc(x)"]
ROWS = [f"float {call}" for call in FLOAT] + [f"double {call}" for call in DOUBLE]

SOURCE = """
kernel void apply(global const T *in, global T *out) {
    size_t i = get_global_id(0);
    T x = in[i], y = in[i + 1], sum = 0;
    for (int n = 0; n < REPEATS; n++) {
        sum += CALL;
        x += (T)0.01f;
        y += (T)0.01f;
    }
    out[i] = sum;
}
"""


def measure(rows: list[str]) -> dict[str, float]:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    import numpy as np
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)

    def launch(kernel: cl.Kernel) -> int:
        event = cl.enqueue_nd_range_kernel(queue, kernel, (ITEMS,), (256,))
        event.wait()
        return int(event.profile.end - event.profile.start)

    times = {}
    for row in rows:
        scalar, call = row.split()
        values = np.random.default_rng(1).uniform(0.1, 8, ITEMS + 1).astype("f4" if scalar == "float" else "f8")
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        buffers = [cl.Buffer(context, flags, hostbuf=values) for _ in range(2)]
        macros = {"T": scalar, "T3": f"{scalar}3", "REPEATS": REPEATS, "CALL": call}
        source = "".join(f"#define {name} {text}\n" for name, text in macros.items()) + SOURCE
        kernel = cl.Kernel(cl.Program(context, source).build(), "apply")
        kernel.set_args(*buffers)
        launch(kernel)
        # CPU time, so that a compiler in the background gets its turn on a busy machine too.
        start = time.process_time()
        while time.process_time() - start < WARM_UP:
            launch(kernel)
        times[row] = min(launch(kernel) for _ in range(LAUNCHES)) / (ITEMS * REPEATS)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drivers", nargs="*", metavar="NAME=VENDORS_DIR")
    parser.add_argument("--only", default="", help="the rows that hold this text")
    options = parser.parse_args()
    rows = [row for row in ROWS if options.only in row]
    if not options.drivers:
        print(json.dumps(measure(rows)))
        return
    columns = {}
    for name, vendors in (driver.split("=", 1) for driver in options.drivers):
        environment = {**os.environ, "OCL_ICD_VENDORS": vendors, "PYOPENCL_NO_CACHE": "1"}
        command = [sys.executable, __file__, "--only", options.only]
        columns[name] = json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)
    print(f"{'ns for each value':28}" + "".join(f"{name:>9}" for name in columns))
    for row in rows:
        print(f"{row:28}" + "".join(f"{times[row]:9.3f}" for times in columns.values()))


if __name__ == "__main__":
    main()
