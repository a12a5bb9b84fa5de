#!/usr/bin/python3
"""Fit the polynomials of src/base/vector_maths_table.h and src/texture/srgb_table.h.

  tools/fit_polynomials.py [--write]

Each is a minimax fit, found as a linear programme on a grid, and held exact at the points where its
user needs that. The largest errors of the result and of the shipped polynomial are then measured on
a finer grid, with coefficients rounded to floats. It fails if the result is more than 5% worse.
"""
import argparse
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import numpy as np
from scipy.optimize import linprog

from judge import Array

SOURCES = Path(__file__).resolve().parent.parent / "src"


@dataclass
class Approximation:
    """x^lowest_power times the polynomial approximates `function` from `low` to `high`."""
    file: str
    name: str
    function: Callable[[Array], Array]
    weight: Callable[[Array], Array]  # that the error is multiplied by
    low: float = 0
    high: float = 1
    lowest_power: int = 0
    exact_at: tuple[float, ...] = ()
    whole_codes: bool = False  # only low, low + 1 and so on occur

    def grid(self, count: int) -> Array:
        if self.whole_codes:
            return np.arange(self.low, self.high + 1)
        return np.linspace(self.low, self.high, count)

    def largest_error(self, terms: Array) -> float:
        x = self.grid(100003)
        value = x**self.lowest_power * np.polyval(terms[::-1].astype(np.float32), x)
        return float(np.max(np.abs(value - self.function(x)) * self.weight(x)))

    def fit(self, count: int) -> Array:
        def powers(x: Array) -> Array:  # of x / high, which keeps the matrix well scaled
            return (x[:, None] / self.high) ** np.arange(count) * x[:, None] ** self.lowest_power

        x, exact = self.grid(1001), np.array(self.exact_at, float)
        matrix, target = powers(x) * self.weight(x)[:, None], self.function(x) * self.weight(x)
        # The solver's tolerance is near the errors sought, so it only corrects a least-squares fit,
        # in units of that fit's error. Its last variable is the bound on the error.
        terms = np.linalg.lstsq(matrix, target, rcond=None)[0]
        residual = target - matrix @ terms
        unit = np.abs(residual).max()
        bound = -np.ones((len(x), 1))
        solution = linprog(np.eye(count + 1)[-1], bounds=(None, None),
                           A_ub=np.block([[matrix, bound], [-matrix, bound]]),
                           b_ub=np.concatenate([residual, -residual]) / unit,
                           A_eq=np.hstack([powers(exact), np.zeros((len(exact), 1))]),
                           b_eq=(self.function(exact) - powers(exact) @ terms) / unit)
        return (terms + solution.x[:-1] * unit) / self.high ** np.arange(count)


TOE = 10.125  # as in v_srgb8_to_linear


def srgb8_past_toe(x: Array) -> Array:
    """What the sRGB curve adds to its linear toe at code TOE + x, where the toe has slope 1."""
    code = TOE + x
    return 255 * 12.92 * ((code / 255 + 0.055) / 1.055) ** 2.4 - code


def codes_per_light(x: Array) -> Array:
    return 1.055 / (12.92 * 2.4) / (((TOE + x) / 255 + 0.055) / 1.055) ** 1.4


MATHS, SRGB = "base/vector_maths_table.h", "texture/srgb_table.h"
APPROXIMATIONS = {
    "log2, absolute": Approximation(
        MATHS, "mt_log2_terms", lambda x: np.log2(1 + x), np.ones_like,
        lowest_power=1, exact_at=(1,)),
    "exp2, relative": Approximation(
        MATHS, "mt_exp2_terms", np.exp2, lambda x: np.exp2(-x), exact_at=(0, 1)),
    "8-bit sRGB decoding, in codes": Approximation(
        SRGB, "mt_srgb8_terms", srgb8_past_toe, codes_per_light, low=11 - TOE, high=255 - TOE,
        lowest_power=2, exact_at=(255 - TOE,), whole_codes=True),
    "sRGB decoding, relative": Approximation(
        SRGB, "mt_srgb_decode_terms", lambda x: (1 + x) ** 2.4, lambda x: (1 + x) ** -2.4,
        exact_at=(0,)),
    "fast sRGB encoding, relative": Approximation(
        SRGB, "mt_srgb_encode_fast_terms", lambda x: x ** (1 / 2.4), lambda x: x ** (-1 / 2.4),
        low=1, high=2, exact_at=(1,)),
    "sRGB encoding, relative": Approximation(
        SRGB, "mt_srgb_encode_terms", lambda x: (1 + x) ** (1 / 2.4),
        lambda x: (1 + x) ** (-1 / 2.4), exact_at=(0,)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--write", action="store_true",
                        help="replace the shipped tables; run clang-format on them afterwards")
    args = parser.parse_args()
    print(f"{'largest error':32}{'fitted':>10}{'shipped':>10}")
    worse = []
    for title, approximation in APPROXIMATIONS.items():
        path = SOURCES / approximation.file
        text = path.read_text()
        found = re.search(approximation.name + r"\[\d+\] = \{([^}]*)\}", text)
        if not found:
            raise SystemExit(f"{path} has no array {approximation.name}")
        shipped = np.array([float(term.strip().rstrip("F")) for term in found[1].split(",")])
        fitted = approximation.fit(len(shipped))
        error, shipped_error = (approximation.largest_error(terms) for terms in (fitted, shipped))
        print(f"{title:32}{error:10.3g}{shipped_error:10.3g}")
        if error > 1.05 * shipped_error:
            worse.append(title)
        if args.write:
            terms = ", ".join(f"{term:#.9g}F" for term in fitted)
            path.write_text(text[:found.start(1)] + terms + text[found.end(1):])
    if worse:
        raise SystemExit("worse than the shipped polynomial: " + "; ".join(worse))


if __name__ == "__main__":
    main()
