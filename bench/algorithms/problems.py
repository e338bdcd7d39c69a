"""The input, the launches and the NumPy answer for each `NAME.cl` in this folder."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


class Step(NamedTuple):
    """One launch. An array among the arguments is a buffer, and an int a 32-bit scalar."""

    kernel: str
    sizes: tuple[int, ...]
    arguments: tuple[Array | int, ...]
    group: tuple[int, ...] | None = None


class Problem(NamedTuple):
    steps: list[Step]
    result: Array
    answer: Array
    # For floats: the error allowed, and the share of values past it, such as rays that graze an edge.
    error: float = 0
    strays: float = 0


def words(random: Generator, count: int) -> Array:
    return random.integers(1, 1 << 32, count, np.uint32)


def bitonic_sort(random: Generator) -> Problem:
    count, group = 1 << 18, 256
    keys = words(random, count)
    steps = [Step("merge_near", (count // 2,), (keys, 2, 2 * group), (group,))]
    for level in range(group.bit_length() + 1, count.bit_length()):
        strides = range(level - 1, group.bit_length() - 1, -1)
        steps += [Step("merge_far", (count // 2,), (keys, 1 << level, 1 << stride)) for stride in strides]
        steps.append(Step("merge_near", (count // 2,), (keys, 1 << level, 1 << level), (group,)))
    return Problem(steps, keys, np.sort(keys))


def merge_sort(random: Generator) -> Problem:
    count = 1 << 17
    keys, spare = random.random(count, np.float32), np.zeros(count, np.float32)
    answer, steps = np.sort(keys), [Step("sort_runs", (count // 16,), (keys,))]
    for level in range(4, count.bit_length() - 1):
        steps.append(Step("merge_runs", (count,), (keys, spare, 1 << level)))
        keys, spare = spare, keys
    return Problem(steps, keys, answer)


def chacha20(random: Generator) -> Problem:
    blocks = 1 << 17
    state, text = words(random, 16), words(random, 16 * blocks)
    start = np.repeat(state[:, None], blocks, axis=1)
    start[12] = np.arange(blocks)
    x = start.copy()
    for turn in [0, 1] * 10:
        for column in range(4):
            a, b, c, d = (4 * row + (column + turn * row) % 4 for row in range(4))
            for total, part, mixed, bits in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)]:
                x[total] += x[part]
                x[mixed] ^= x[total]
                x[mixed] = x[mixed] << bits | x[mixed] >> 32 - bits
    return Problem([Step("encrypt", (blocks,), (state, text))], text, text ^ (x + start).T.ravel())


def hash_table(random: Generator) -> Problem:
    count = 1 << 17
    table, keys = np.zeros(2 * count, np.uint32), words(random, count)
    sought = random.permutation(np.concatenate([keys, keys, words(random, 2 * count)]))
    found, mask = np.zeros(len(sought), np.uint8), len(table) - 1
    steps = [
        Step("clear", table.shape, (table,)),
        Step("insert", keys.shape, (table, mask, keys)),
        Step("contains", sought.shape, (table, mask, sought, found)),
    ]
    return Problem(steps, found, np.isin(sought, keys))


def string_hash(random: Generator) -> Problem:
    count, longest = 300_000, 40
    lengths = random.integers(4, longest + 1, count)
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    text = random.integers(32, 127, starts[-1], np.uint8)
    answer, hashes = np.full(count, 0xCBF29CE484222325, np.uint64), np.zeros(count, np.uint64)
    for at in range(longest):
        going = lengths > at
        answer[going] = (answer[going] ^ text[starts[:-1][going] + at]) * np.uint64(0x100000001B3)
    return Problem([Step("hash", (count + -count % 256,), (text, starts, hashes, count))], hashes, answer)


def signal(random: Generator, *shape: int) -> Array:
    return (random.normal(size=shape) + 1j * random.normal(size=shape)).astype(np.complex64)


def fft_global(random: Generator) -> Problem:
    levels = 18
    source = signal(random, 1 << levels)
    buffers = [source] + [np.zeros_like(source), np.zeros_like(source)] * (levels // 2)
    steps = [Step("pass", (len(source) // 2,), (buffers[it], buffers[it + 1], 1 << it)) for it in range(levels)]
    return Problem(steps, buffers[levels], np.fft.fft(source), error=0.05)


def fft_local(random: Generator) -> Problem:
    source = signal(random, 4096, 256)
    result, twiddles = np.zeros_like(source), np.exp(-2j * np.pi * np.arange(256) / 256).astype(np.complex64)
    step = Step("transform", (source.size // 4,), (source, result, twiddles), (64,))
    return Problem([step], result, np.fft.fft(source), error=1e-3)


def camera(side: int) -> Array:
    """The direction of each pixel's ray."""
    x, y = np.meshgrid(*[(np.arange(side) + 0.5) / side - 0.5] * 2)
    rays = np.stack([x.ravel(), y.ravel(), np.ones(x.size)], axis=1)
    return np.asarray(rays / np.linalg.norm(rays, axis=1, keepdims=True))


def scatter_spheres(random: Generator, count: int, radius: float) -> Array:
    return random.uniform([-4, -4, 8, radius / 2], [4, 4, 12, radius], (count, 4)).astype(np.float32)


def first_hits(origins: Array, directions: Array, spheres: Array) -> tuple[Array, Array]:
    """How far each ray goes, and which sphere it meets."""
    best, which = np.full(len(directions), np.inf), np.zeros(len(directions), int)
    for index, sphere in enumerate(spheres.astype(float)):
        to_centre = sphere[:3] - origins
        along = np.einsum("...i,...i", to_centre, directions)
        inside = sphere[3] ** 2 - np.einsum("...i,...i", to_centre, to_centre) + along**2
        distance = along - np.sqrt(np.abs(inside))
        nearer = (inside > 0) & (distance > 0.01) & (distance < best)
        best[nearer], which[nearer] = distance[nearer], index
    return best, which


def ray_bounce(random: Generator) -> Problem:
    side, spheres = 512, scatter_spheres(random, 24, 1.2)
    image, answer, pixels = np.zeros(side * side, np.float32), np.zeros(side * side), np.arange(side * side)
    origins, directions = np.zeros((side * side, 3)), camera(side)
    for bounce in range(3):
        distance, which = first_hits(origins, directions, spheres)
        hit = np.isfinite(distance)
        pixels, directions, spot = pixels[hit], directions[hit], spheres[which[hit]]
        origins = origins[hit] + distance[hit, None] * directions
        normals = (origins - spot[:, :3]) / spot[:, 3:]
        answer[pixels] += 0.5**bounce * np.maximum(normals[:, 1], 0.1)
        directions -= 2 * (directions * normals).sum(axis=1, keepdims=True) * normals
    step = Step("render", (side, side), (spheres, len(spheres), image))
    return Problem([step], image, answer, error=0.01, strays=0.005)


def ray_tree(random: Generator) -> Problem:
    side, levels = 256, 10
    spheres = scatter_spheres(random, 1 << levels, 0.2)
    for level in range(levels):
        groups = spheres.reshape(1 << level, -1, 4)
        order = np.argsort(groups[:, :, level % 3], axis=1)
        spheres = np.take_along_axis(groups, order[:, :, None], axis=1).reshape(-1, 4)
    boxes = np.zeros((len(spheres), 2, 4), np.float32)
    for level in range(levels):
        groups = spheres.reshape(1 << level, -1, 4)
        boxes[1 << level : 2 << level, 0] = (groups - groups[:, :, 3:]).min(axis=1)
        boxes[1 << level : 2 << level, 1] = (groups + groups[:, :, 3:]).max(axis=1)
    image, (distance, _) = np.zeros(side * side, np.float32), first_hits(np.zeros(3), camera(side), spheres)
    step = Step("depth", (side, side), (boxes, spheres, len(spheres), image))
    return Problem([step], image, np.minimum(distance, 100), error=0.01, strays=0.001)


def edit_distance(random: Generator) -> Problem:
    count, width = 1 << 15, 32
    query, text = random.integers(0, 4, 28, np.uint8), random.integers(0, 4, (count, width), np.uint8)
    lengths, distances = random.integers(16, width + 1, count, np.int32), np.zeros(count, np.int32)
    row = np.repeat(np.arange(len(query) + 1)[:, None], count, axis=1)
    for at in range(width):
        below = row + 1
        for column, letter in enumerate(query):
            changed = row[column] + (text[:, at] != letter)
            below[column + 1] = np.minimum(np.minimum(below[column + 1], below[column] + 1), changed)
        row = np.where(at < lengths, below, row)
    return Problem([Step("compare", (count,), (query, len(query), text, lengths, distances))], distances, row[-1])


def shortest_paths(random: Generator) -> Problem:
    count = 320
    distances = random.integers(1, 1000, (count, count), np.int32)
    answer = distances
    for via in range(count):
        answer = np.minimum(answer, answer[:, via, None] + answer[via])
    return Problem([Step("relax", (count, count), (distances, count, via)) for via in range(count)], distances, answer)


def knapsack(random: Generator) -> Problem:
    problems, count, capacities = 512, 200, 256
    things = random.integers(1, 60, (problems, count, 2), np.int32)
    best, answer = np.zeros((problems, capacities), np.int32), np.zeros((problems, capacities), np.int32)
    for index in range(count):
        left = np.arange(capacities) - things[:, index, :1]
        taken = np.take_along_axis(answer, np.maximum(left, 0), axis=1) + things[:, index, 1:]
        answer = np.where(left >= 0, np.maximum(answer, taken), answer)
    return Problem([Step("pack", (best.size,), (things, count, best), (capacities,))], best, answer)


PROBLEMS: dict[str, Callable[[Generator], Problem]] = {
    make.__name__: make
    for make in (
        *(bitonic_sort, merge_sort),
        *(chacha20, hash_table, string_hash),
        *(fft_global, fft_local),
        *(ray_bounce, ray_tree),
        *(edit_distance, shortest_paths, knapsack),
    )
}
