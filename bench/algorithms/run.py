#!/usr/bin/env python3
"""Times OpenCL drivers side by side on sorting, hashing, FFT, ray tracing and dynamic programming.

Needs NumPy and pyopencl. A figure is the fastest pass in milliseconds, and that code's result is checked. The ratio is
the best other driver's time over the first one's.
"""

import argparse
import math
import multiprocessing
import os
import statistics
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from problems import PROBLEMS, Problem

# Long enough for a driver that compiles in the background to get done.
SECONDS = 1.5


def measure(vendors: str, name: str, problem: Problem) -> float:
    """Runs in a process of its own, since the loader reads its settings only once."""
    os.environ.update(OCL_ICD_VENDORS=vendors, PYOPENCL_NO_CACHE="1")
    import pyopencl as cl

    warnings.simplefilter("ignore", cl.CompilerWarning)
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    program = cl.Program(context, Path(__file__).with_name(f"{name}.cl").read_text()).build()
    arrays = {id(it): it for step in problem.steps for it in step.arguments if isinstance(it, np.ndarray)}
    buffers = {key: cl.Buffer(context, cl.mem_flags.READ_WRITE, array.nbytes) for key, array in arrays.items()}
    kernels = [cl.Kernel(program, step.kernel) for step in problem.steps]
    for kernel, step in zip(kernels, problem.steps):
        kernel.set_args(*(np.int32(it) if isinstance(it, int) else buffers[id(it)] for it in step.arguments))

    def one_pass() -> float:
        for key, array in arrays.items():
            cl.enqueue_copy(queue, buffers[key], array)
        start = time.perf_counter()
        for kernel, step in zip(kernels, problem.steps):
            cl.enqueue_nd_range_kernel(queue, kernel, step.sizes, step.group)
        queue.finish()
        return time.perf_counter() - start

    best, end = one_pass(), time.perf_counter() + SECONDS
    while time.perf_counter() < end:
        best = min(best, one_pass())
    result = np.empty_like(problem.result)
    cl.enqueue_copy(queue, result, buffers[id(problem.result)])
    right = np.abs(result - problem.answer) <= problem.error if problem.error else result == problem.answer
    if 1 - right.mean() > problem.strays:
        raise ValueError(f"{np.count_nonzero(~right)} of {right.size} values are wrong")
    return 1000 * best


def measure_or_fail(vendors: str, name: str, problem: Problem) -> float:
    """pyopencl's own errors cannot be sent between processes."""
    try:
        return measure(vendors, name, problem)
    except Exception as error:
        raise RuntimeError(str(error)) from error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drivers", nargs="+", metavar="NAME=FOLDER", help="a label, and a folder with one .icd file")
    parser.add_argument("--only", action="append", choices=PROBLEMS, help="one workload; may be repeated")
    parser.add_argument("--rounds", type=int, default=1, help="how often the drivers take turns")
    options = parser.parse_args()
    drivers = {label: folder for label, _, folder in (driver.partition("=") for driver in options.drivers)}

    print(f"{'':16}", *(f"{label:>9}" for label in [*drivers, "ratio"]))
    ratios, has_failed = [], False
    for name in options.only or PROBLEMS:
        problem, times = PROBLEMS[name](np.random.default_rng(0)), dict.fromkeys(drivers, math.inf)
        for label in [*drivers] * options.rounds:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                run = process.submit(measure_or_fail, drivers[label], name, problem)
                if error := run.exception():
                    print(f"{name} on {label}: {error}", file=sys.stderr)
                    has_failed = True
                else:
                    times[label] = min(times[label], run.result())
        first, *others = times.values()
        ratios.append(min(others, default=first) / first)
        print(f"{name:16}", *(f"{figure:9.2f}" for figure in [*times.values(), ratios[-1]]), flush=True)
    if has_failed:
        sys.exit(1)
    print(f"geometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
