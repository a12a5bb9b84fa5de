#!/usr/bin/python3
"""Fits the formulas of src/codec/astc/range_table.h.

The lower half of each ASTC quantisation range must decode to floor(level * step + start). The data
are the values that the Khronos Data Format Specification 1.4 gives under "Endpoint Unquantization"
and "Weight Unquantization", computed here. A linear program finds the line that keeps furthest from
the whole numbers at which the floor would change. Where there is none, one value is excepted.

Two scores are printed for the fit and for the shipped table: how many of the specification's values
the formulas give, and the RMS error of quantising evenly spread inputs with them, as quantiser.h
does. The program fails if either table misses a value.
"""

import argparse
import re
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

TABLE = Path(__file__).resolve().parent.parent / "src/codec/astc/range_table.h"
LEVELS = [2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64, 80, 96, 128, 160, 192, 256]
RANGES = {"weight": range(0, 12), "endpoint": range(4, 21)}
MAX_VALUE = {"weight": 64, "endpoint": 255}

# The specification's B and C, by the number of levels. The letters are a value's plain bits.
BIT_SHUFFLES = {
    "weight": {
        6: ("0000000", 50),
        10: ("0000000", 28),
        12: ("b000b0b", 23),
        20: ("b0000b0", 13),
        24: ("cb000cb", 11),
    },
    "endpoint": {
        6: ("000000000", 204),
        10: ("000000000", 113),
        12: ("b000b0bb0", 93),
        20: ("b0000bb00", 54),
        24: ("cb000cbcb", 44),
        40: ("cb0000cbc", 26),
        48: ("dcb000dcb", 22),
        80: ("dcb0000dc", 13),
        96: ("edcb000ed", 11),
        160: ("edcb0000e", 6),
        192: ("fedcb000f", 5),
    },
}


class Formula(NamedTuple):
    step: float
    start: float
    exception: int  # the one result that is 1 too low, or -1


Table = dict[tuple[str, int], Formula]  # by kind and range


def unquantise(kind: str, levels: int, stored: int) -> int:
    """One value of a range, by the specification."""
    width = 6 if kind == "weight" else 8
    plain_levels = levels & -levels
    if plain_levels == levels:
        bits = format(stored, f"0{levels.bit_length() - 1}b")
        value = int((bits * width)[:width], 2)
    elif plain_levels == 1:
        value = {3: [0, 32, 63], 5: [0, 16, 32, 47, 63]}[levels][stored]
    else:
        digit, plain = divmod(stored, plain_levels)
        pattern, factor = BIT_SHUFFLES[kind][levels]
        shuffled = "".join(c if c == "0" else str(plain >> "abcdef".index(c) & 1) for c in pattern)
        mirror = (2 << width) - 1 if plain & 1 else 0
        value = (mirror & 1 << width - 1) | ((digit * factor + int(shuffled, 2)) ^ mirror) >> 2
    return value + 1 if kind == "weight" and value > 32 else value


def values_of(kind: str, index: int) -> list[int]:
    return sorted(unquantise(kind, LEVELS[index], stored) for stored in range(LEVELS[index]))


def fit_line(floors: list[int], even_step: float) -> tuple[float, float, float]:
    """The step, the start, and the margin that they keep from the whole numbers."""
    rows, limits = [], []
    for level, floor in enumerate(floors):
        rows += [[-level, -1, 1], [level, 1, 1]]
        limits += [-floor, floor + 1]
    step_bounds = (even_step, even_step) if len(floors) == 1 else (None, None)
    solution = linprog([0, 0, -1], rows, limits, bounds=[step_bounds, (None, None), (None, None)])
    step, start, margin = solution.x
    return float(step), float(start), float(margin)


def fit_range(kind: str, index: int) -> Formula:
    lower = values_of(kind, index)[: (LEVELS[index] + 1) // 2]
    for excepted in [-1] + lower:
        floors = [value - (value == excepted) for value in lower]
        step, start, margin = fit_line(floors, MAX_VALUE[kind] / (LEVELS[index] - 1))
        if margin > 1e-3:
            return Formula(round(step, 5), round(start, 4), max(excepted - 1, -1))
    raise ValueError(f"no line fits the {kind} range of {LEVELS[index]} levels")


def quantise(kind: str, index: int, formula: Formula, inputs: NDArray[np.float32]) -> list[float]:
    """What quantiser.h computes, in single precision."""
    step, start, top = np.float32(formula.step), np.float32(formula.start), MAX_VALUE[kind]
    inverse = np.float32(1) / step
    unrounded = np.minimum(inputs, top - inputs) * inverse + (np.float32(0.5) - start) * inverse
    level = np.rint(np.clip(unrounded, 0, (LEVELS[index] - 1) // 2))
    lower = np.floor(level * step + start)
    lower += lower == formula.exception
    return [float(value) for value in np.where(top - inputs < inputs, top - lower, lower)]


def score(name: str, table: Table) -> bool:
    """Prints a table's scores, and returns whether it gives every value."""
    found = total = 0
    excess = []
    for (kind, index), formula in table.items():
        values = values_of(kind, index)
        inputs = np.linspace(0, MAX_VALUE[kind], 10007, dtype=np.float32)
        results = quantise(kind, index, formula, inputs)
        found += len(set(results) & set(values))
        total += len(values)
        nearest = np.abs(inputs[:, None] - np.array(values)).min(axis=1)
        excess.append(np.sqrt(np.mean((inputs - results) ** 2) / np.mean(nearest**2)) - 1)
    print(f"{name:8} gives {found} of {total} values; its RMS error is "
          f"{100 * np.mean(excess):.2f}% above that of the nearest value")
    return found == total


def read_table() -> Table:
    row = r"\[(\d+)\] = \{\.step = (\S+)F, \.start = (\S+)F, \.exception = (\S+)\}"
    sections = TABLE.read_text().split("static const")[1:]
    return {
        (kind, int(index)): Formula(float(step), float(start), int(exception))
        for kind, section in zip(RANGES, sections)
        for index, step, start, exception in re.findall(row, section)
    }


def write_table(table: Table) -> None:
    lines = [
        "/* Generated: tools/fit_astc_ranges.py fits these and writes this file. Do not edit it.",
        " * range.h explains the formula. */",
        "#ifndef MT_CODEC_ASTC_RANGE_TABLE_H",
        "#define MT_CODEC_ASTC_RANGE_TABLE_H",
        "",
        '#include "codec/astc/range.h"',
    ]
    for kind, indices in RANGES.items():
        lines += ["", f"static const mt_astc_range mt_astc_{kind}_formulas[] = {{"]
        for index in indices:
            step, start, exception = table[kind, index]
            lines.append(f"    [{index}] = {{.step = {step}F, .start = {start}F, "
                         f".exception = {exception}}},")
        lines.append("};")
    TABLE.write_text("\n".join(lines + ["", "#endif", ""]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the same: the whole fit is quick")
    parser.add_argument("--write", choices=["fitted", "shipped"],
                        help="rewrite the table; new values change the encoder's output")
    arguments = parser.parse_args()
    tables = {
        "shipped": read_table(),
        "fitted": {(kind, i): fit_range(kind, i) for kind in RANGES for i in RANGES[kind]},
    }
    if not all([score(name, table) for name, table in tables.items()]):
        return 1
    if arguments.write:
        write_table(tables[arguments.write])
    return 0


if __name__ == "__main__":
    sys.exit(main())
