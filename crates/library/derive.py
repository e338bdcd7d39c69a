#!/usr/bin/env python3
"""Derives the polynomials and constants of the math library, and writes them to cl/math/f32.h and f64.h.

Each polynomial is the one of least degree whose weighted error stays under a goal. It comes from Remez's exchange
on a grid. Its leading coefficients are then rounded one at a time, and the rest fitted again to make up for each.

Needs mpmath, and takes about a minute.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import mpmath as mp  # type: ignore[import-untyped, import-not-found, unused-ignore]

Number: TypeAlias = Any
Curve: TypeAlias = Callable[[Number], Number]

mp.mp.prec = 200
GRID_POINTS = 400
REFITTED = 4
LONGEST_CHAIN = 9


@dataclass(frozen=True)
class Fit:
    name: str
    meaning: str
    low: Number
    high: Number
    target: Curve
    weight: Curve
    """Turns an error of the polynomial into a relative error of the routine's result."""
    bits: float


def rounded(value: Number, precision: int) -> Number:
    with mp.workprec(precision):
        return +value


def alternating_peaks(errors: list[Number], count: int) -> list[int]:
    peaks: list[int] = []
    for index, error in enumerate(errors):
        if not peaks or (error > 0) != (errors[peaks[-1]] > 0):
            peaks.append(index)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = index
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def remez(xs: list[Number], ys: list[Number], weights: list[Number], terms: int) -> tuple[list[Number], Number]:
    """The coefficients, lowest first, and the greatest weighted error."""
    nodes = [round((len(xs) - 1) * (index + 0.3) / (terms + 0.6)) for index in range(terms + 1)]
    best: tuple[list[Number], Number] = ([], mp.inf)
    for _ in range(12):
        rows = [[xs[at] ** power for power in range(terms)] + [(-1) ** n / weights[at]] for n, at in enumerate(nodes)]
        *coefficients, level = mp.lu_solve(mp.matrix(rows), mp.matrix([ys[at] for at in nodes]))
        errors = [(mp.polyval(coefficients[::-1], x) - y) * w for x, y, w in zip(xs, ys, weights)]
        worst = max(map(abs, errors))
        best = min(best, (coefficients, worst), key=lambda fit: fit[1])
        nodes = alternating_peaks(errors, terms + 1)
        if worst < 1.02 * abs(level) or len(nodes) <= terms:
            break
    return best


def solve(fit: Fit, precision: int) -> tuple[list[Number], Number]:
    spread = [(1 - mp.cospi(mp.mpf(2 * index + 1) / (2 * GRID_POINTS))) / 2 for index in range(GRID_POINTS)]
    xs = [fit.low + (fit.high - fit.low) * part for part in spread]
    ys, weights = [fit.target(x) for x in xs], [abs(fit.weight(x)) for x in xs]
    terms = 2
    coefficients, error = remez(xs, ys, weights, terms)
    while (missing := fit.bits + mp.log(error, 2)) > 0:
        terms += max(1, int(missing / 12))
        coefficients, error = remez(xs, ys, weights, terms)

    def worst(candidate: list[Number]) -> Number:
        return max(abs(mp.polyval(candidate[::-1], x) - y) * w for x, y, w in zip(xs, ys, weights))

    candidates = [[rounded(value, precision) for value in coefficients]]
    fixed: list[Number] = []
    rest, rest_weights = ys, weights
    while len(fixed) < min(REFITTED, terms - 1):
        fixed.append(rounded(coefficients[0], precision))
        rest = [(y - fixed[-1]) / x for x, y in zip(xs, rest)]
        rest_weights = [abs(w * x) for x, w in zip(xs, rest_weights)]
        coefficients, _ = remez(xs, rest, rest_weights, terms - len(fixed))
        candidates.append(fixed + [rounded(value, precision) for value in coefficients])
    chosen = min(candidates, key=worst)
    return chosen, worst(chosen)


def odd_tail(name: str, function: Curve, limit: Number, bits: float) -> Fit:
    def target(z: Number) -> Number:
        return (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z

    def weight(z: Number) -> Number:
        return z * mp.sqrt(z) / function(mp.sqrt(z))

    return Fit(f"{name}_tail", f"{name}(r) = r + r^3 P(r^2)", 0, limit**2, target, weight, bits)


def even_tail(name: str, function: Curve, limit: Number, bits: float) -> Fit:
    def target(z: Number) -> Number:
        return (function(mp.sqrt(z)) - 1) / z

    def weight(z: Number) -> Number:
        return z / function(mp.sqrt(z))

    return Fit(f"{name}_tail", f"{name}(r) = 1 + r^2 P(r^2)", 0, limit**2, target, weight, bits)


def power_tail(name: str, base: int, bits: float) -> Fit:
    limit = mp.log(2, base) * 0.501
    meaning = f"{base}^r = 1 + r P(r)"
    return Fit(name, meaning, -limit, limit, lambda r: (base**r - 1) / r, lambda r: r / base**r, bits)


def fits(precision: int) -> Iterator[Fit]:
    single = precision == 24
    bits = precision + 1.5
    half_ln2, quarter_pi, root2 = mp.ln2 * 0.501, mp.pi * 0.253, mp.sqrt(2)

    def exp_tail(r: Number) -> Number:
        return (mp.expm1(r) - r) / r**2

    meaning = "exp(r) = 1 + r + r^2 P(r)"
    yield Fit("exp_tail", meaning, -half_ln2, half_ln2, exp_tail, lambda r: r * r / mp.exp(r), bits)
    yield Fit("expm1_tail", meaning, -half_ln2, half_ln2, exp_tail, lambda r: r * r / mp.expm1(r), bits + 2)
    yield power_tail("exp2_tail", 2, bits)
    yield power_tail("exp10_tail", 10, bits)
    yield odd_tail("sinh", mp.sinh, half_ln2, bits)
    yield even_tail("cosh", mp.cosh, half_ln2, bits + 1)

    def atanh_rest(z: Number) -> Number:
        return (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z

    ratio = ((root2 - 1) / (root2 + 1)) ** 2 * 1.001
    if single:
        yield Fit(
            "log_tail",
            "log(1 + f) = f + f^2 P(f)",
            root2 / 2 - 1.001,
            root2 - 0.999,
            lambda f: (mp.log1p(f) - f) / f**2,
            lambda f: f * f / mp.log1p(f),
            precision + 0.5,
        )
    else:
        yield Fit("log_tail", "2 atanh(s) = 2s + s^3 P(s^2)", 0, ratio, atanh_rest, lambda z: z / 2, bits)
    yield Fit(
        "wide_log_tail",
        "2 atanh(s) = 2s + 2/3 s^3 + s^5 P(s^2)",
        0,
        ratio,
        lambda z: (atanh_rest(z) - mp.mpf(2) / 3) / z,
        lambda z: z * z / 2,
        bits + (8 if single else 11),
    )
    yield Fit("inverse_cbrt_guess", "m^(-1/3) = P(m)", 1, 2, lambda m: 1 / mp.cbrt(m), mp.cbrt, 16)

    yield odd_tail("sin", mp.sin, quarter_pi, bits)
    yield even_tail("cos", mp.cos, quarter_pi, bits)
    yield odd_tail("asin", mp.asin, mp.mpf(0.5), bits)
    yield odd_tail("atan", mp.atan, mp.mpf(1), bits)

    yield Fit(
        "erf_tail",
        "erf(x) = x + x P(x^2)",
        0,
        1,
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        lambda z: mp.sqrt(z) / mp.erf(mp.sqrt(z)),
        bits,
    )
    yield Fit(
        "log_erfc",
        "log(erfc(1 + t)) = P(t)",
        0,
        3 if single else 5,
        lambda t: mp.log(mp.erfc(1 + t)),
        lambda t: mp.erfc(1 + t) + mp.ldexp(1, 8 - precision),
        bits,
    )

    def scaled_erfc(t: Number) -> Number:
        x = 3 * (1 + t) / (1 - t)
        return mp.erfc(x) * mp.exp(x * x) * (1 + 2 * x)

    end = mp.mpf(10.5 if single else 27.5)
    meaning = "erfc(x) = exp(-x^2) P((x - 3) / (x + 3)) / (1 + 2x)"
    yield Fit("scaled_erfc", meaning, -1, (end - 3) / (end + 3), scaled_erfc, lambda t: 1 / scaled_erfc(t), bits)

    if single:
        yield Fit(
            "srgb_curve",
            "((c + 0.055) / 1.055)^2.4 = P(sqrt(c))",
            mp.mpf(0.2),
            1,
            lambda s: ((s * s + 0.055) / 1.055) ** 2.4,
            lambda s: ((s * s + 0.055) / 1.055) ** -2.4,
            21,
        )
        return

    def stirling(z: Number) -> Number:
        x = 1 / mp.sqrt(z)
        return (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2) * x

    meaning = "lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x"
    yield Fit("stirling_tail", meaning, 0, mp.mpf(1) / 99, stirling, mp.sqrt, 61)
    yield from (near_root(root, bits) for root in (1, 2))


def near_root(root: int, bits: float) -> Fit:
    def target(t: Number) -> Number:
        return mp.loggamma(root + t) / t

    meaning = f"lgamma({root} + t) = t P(t)"
    return Fit(f"lgamma_near_{root}", meaning, mp.mpf(-0.125), mp.mpf(0.125), target, lambda t: 1 / target(t), bits)


def literal(value: Number) -> str:
    digits, exponent = float(value).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}"


def chain(name: str, variable: str, coefficients: list[Number]) -> list[str]:
    steps = [f"{name} = fma({name}, {variable}, {literal(value)});" for value in coefficients[-2::-1]]
    return [f"real {name} = {literal(coefficients[-1])};", *steps]


def function(fit: Fit, precision: int) -> str:
    coefficients, error = solve(fit, precision)
    if len(coefficients) <= LONGEST_CHAIN:
        lines = [*chain("p", "x", coefficients), "return p;"]
    else:
        # Two chains run side by side. The terms that weigh most are still added last, one by one.
        first, second = map(literal, coefficients[:2])
        lines = ["real xx = x * x;", *chain("even", "xx", coefficients[2::2]), *chain("odd", "xx", coefficients[3::2])]
        lines.append(f"return fma(fma(fma(odd, x, even), x, {second}), x, {first});")
    domain = f"[{float(fit.low):.4g}, {float(fit.high):.4g}]"
    body = "".join(f"    {line}\n" for line in lines)
    comment = f"// {fit.meaning}, with P on {domain}. Error: 2^{float(mp.log(error, 2)):.1f}."
    return f"{comment}\nstatic real {fit.name}(real x) {{\n{body}}}\n"


def constants(precision: int) -> str:
    values = [
        ("LN2", mp.ln2, 2),
        ("LOG2_E", 1 / mp.ln2, 2),
        ("LOG10_E", 1 / mp.ln10, 2),
        ("LOG10_2", mp.log10(2), 2),
        ("LOG2_10", mp.log(10, 2), 1),
        ("PI", +mp.pi, 2),
        ("HALF_PI", mp.pi / 2, 3),
        ("INVERSE_PI", 1 / mp.pi, 2),
        ("TWO_THIRDS", mp.mpf(2) / 3, 2),
        ("LOG_SQRT_2PI", mp.log(2 * mp.pi) / 2, 2),
        ("SQRT_HALF", mp.sqrt(0.5), 1),
        ("INVERSE_CBRT_2", 1 / mp.cbrt(2), 1),
    ]
    lines = ["// NAME is the nearest number. NAME_LOW is the nearest to what that leaves, and NAME_LOWER to the rest."]
    for name, value, parts in values:
        for suffix in ["", "_LOW", "_LOWER"][:parts]:
            part = rounded(value, precision)
            lines.append(f"#define {name}{suffix} ({literal(part)})")
            value -= part
    return "\n".join(lines) + "\n"


def two_over_pi() -> str:
    with mp.workprec(1400):
        words = [int(mp.ldexp(2 / mp.pi, 64 * index)) % 2**64 for index in range(20)]
    cases = "".join(f"    case {index}: return 0x{word:016x};\n" for index, word in enumerate(words) if word)
    comment = "// The digits of 2/pi in base 2^64, from the integer part on."
    body = f"    switch (index) {{\n{cases}    default: return 0;\n    }}\n"
    return f"{comment}\nstatic ulong two_over_pi_digit(int index) {{\n{body}}}\n"


def main() -> None:
    for name, precision in (("f32", 24), ("f64", 53)):
        parts = ["// Written by derive.py: change that, and run it.\n", constants(precision)]
        parts += [function(fit, precision) for fit in fits(precision)]
        parts += [two_over_pi()] if name == "f64" else []
        (Path(__file__).parent / "cl" / "math" / f"{name}.h").write_text("\n".join(parts))


if __name__ == "__main__":
    main()
