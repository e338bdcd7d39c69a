"""Times CLBlast's SGEMM on the first OpenCL device, and checks the product. Needs pyopencl and libclblast.

    oxcl exec -- python bench/sgemm.py [SIZE]
"""

import ctypes
import sys
import time

import numpy as np
import pyopencl as cl

ROW_MAJOR, NO_TRANSPOSE = 101, 111
SECONDS = 4.0


def main() -> None:
    size = int(sys.argv[1]) if sys.argv[1:] else 1024
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    a, b, c = np.random.default_rng(1).random((3, size, size), dtype=np.float32)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=matrix) for matrix in (a, b, c)]
    side, handle = ctypes.c_size_t(size), ctypes.c_void_p(queue.int_ptr)
    first, second, product = ((ctypes.c_void_p(buffer.int_ptr), ctypes.c_size_t(0), side) for buffer in buffers)
    shape = (ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, side, side, side)
    arguments = (*shape, ctypes.c_float(1), *first, *second, ctypes.c_float(0), *product, ctypes.byref(handle), None)
    sgemm = ctypes.CDLL("libclblast.so.1").CLBlastSgemm

    def run() -> float:
        start = time.perf_counter()
        if status := sgemm(*arguments):
            sys.exit(f"CLBlast failed with status {status}")
        queue.finish()
        return time.perf_counter() - start

    first_call, times = run(), [run()]
    while sum(times) < SECONDS:
        times.append(run())
    cl.enqueue_copy(queue, c, buffers[2])
    if not np.allclose(c, a @ b, rtol=1e-4):
        sys.exit("the product is wrong")
    print(f"{2e-9 * size**3 / min(times):.1f} GFLOPS; the first call took {first_call:.2f} s")


if __name__ == "__main__":
    main()
