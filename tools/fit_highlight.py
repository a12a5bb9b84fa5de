#!/usr/bin/python3
"""Fit the constants of the normal and roughness chains (src/mip/highlight/constants_table.h).

  cmake --build build --target highlight_chains
  tools/fit_highlight.py build [--corpus FOLDER] [--quick] [--write]

The measure is that of `judge.py specular`: the PSNR of a tone-mapped GGX highlight, drawn with
trilinear lookups at LOD 1 to 5, against its mean over the pixel. Levenberg-Marquardt maximises the
mean PSNR of the training materials, with derivatives by finite differences through the library's
own kernels. It trains on generated materials and on crops of three of the corpus's. It then scores
its result and the shipped table on other generated ones, and on the corpus's other three.
"""
import argparse
import ctypes
import re
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy import sparse

import judge
import materials
from judge import Array
from materials import Material

SOURCES = Path(__file__).resolve().parent.parent / "src/mip/highlight"
TABLE = SOURCES / "constants_table.h"
NAMES = re.findall(r"^ +float (\w+);", (SOURCES / "constants.h").read_text(), re.MULTILINE)
LAST_LEVEL = 5
STEP = 0.003  # of the finite differences
FIRST_HELD_OUT_SEED = 1000

# Constants that must stay positive are fitted as logarithms. Each starts at a power of ten that
# suits its unit: the first that matches its name. Alpha squared, which the first two go with, is
# about 0.01. All other constants are corrections, and start at 0.
POSITIVE_STARTS = {"per_alpha_squared": 100, "gloss_knee": 0.01, "knee": 0.1, "skirt": 0.1,
                   "tolerance": 0.1, "floor": 0.01, "reach": 1, "dimming": 1, "widening_gain": 1,
                   "widening": 0.1}
STARTS = np.array([next((start for word, start in POSITIVE_STARTS.items() if word in name), 0)
                   for name in NAMES], float)


def constants_of(parameters: Array) -> Array:
    """The fit's parameters are all 0 at the start."""
    return np.where(STARTS > 0, STARTS * np.exp(np.clip(parameters, -12, 12)), parameters)


def read_table() -> Array:
    values = dict(re.findall(r"\.(\w+) = (\S+)F,", TABLE.read_text()))
    return np.array([float(values[name]) for name in NAMES])


def write_table(constants: Array) -> None:
    rows = "".join(f"    .{name} = {float(value)}F,\n" for name, value in zip(NAMES, constants))
    TABLE.write_text(re.sub(r"(    \.\w+ = \S+F,\n)+", rows, TABLE.read_text()))


class Library:
    """The module that is built from highlight_chains.c."""

    def __init__(self, build: Path) -> None:
        self.module = ctypes.CDLL(str(build.resolve() / "tools/libhighlight_chains.so"))
        pointer, number = ctypes.c_void_p, ctypes.c_uint32
        self.module.set_constants.argtypes = [pointer, ctypes.c_size_t]
        self.module.bake_chain.argtypes = [pointer, pointer, number, ctypes.c_bool, number, pointer]
        self.module.set_constants.restype = self.module.bake_chain.restype = ctypes.c_bool

    def bake(self, material: Material, constants: Array, roughness: bool) -> Array:
        """A row for each texel of levels 1 to LAST_LEVEL: its normal, or its roughness."""
        values = constants.astype(np.float32)
        if not self.module.set_constants(values.ctypes.data, len(values)):
            raise SystemExit("constants.h has changed; build the target highlight_chains again")
        side = len(material.roughness)
        out = np.empty((level_starts(side)[-1], 1 if roughness else 4), np.float32)
        if not self.module.bake_chain(material.normals.ctypes.data,
                                      material.roughness.ctypes.data if roughness else None,
                                      side, material.repeats, LAST_LEVEL, out.ctypes.data):
            raise SystemExit(f"{material.name}: the bake failed")
        return out[:, :3]


def level_starts(side: int) -> Array:
    return np.cumsum([0] + [(side >> level) ** 2 for level in range(1, LAST_LEVEL + 1)])


def lookup_matrix(view: judge.Pixels, side: int) -> Array:
    """The trilinear lookups of `view`, as a matrix to multiply the rows of Library.bake by."""
    columns, weights = [], []
    for level in (int(view.lod), int(view.lod) + 1):
        size = side >> level
        place = view.centre * size - 0.5
        for corner in np.ndindex(2, 2):
            texel = np.floor(place).astype(int) + corner
            x, y = judge.address(texel, size).T
            columns.append(level_starts(side)[level - 1] + y * size + x)
            weights.append((1 - abs(view.lod - level)) * (1 - abs(place - texel)).prod(-1))
    count = len(view.centre)
    rows = np.tile(np.arange(count), len(columns))
    return sparse.csr_matrix((np.concatenate(weights), (rows, np.concatenate(columns))),
                             (count, level_starts(side)[-1]), dtype=np.float32)


def tone_map(light: Array) -> Array:
    return light / (1 + light)


class Trial:
    """Random pixels and lights on one material, with what each pixel should show."""

    def __init__(self, library: Library, material: Material, rng: Generator, count: int) -> None:
        self.library, self.material = library, material
        judge.wrap = "repeat" if material.repeats else "clamp"
        base = np.dstack([material.normals[..., :3], material.roughness]) / np.float32(255)
        lookups, halves, truths = [], [], []
        for lod in 1 + judge.lods(rng, LAST_LEVEL - 1):
            view = judge.Pixels(rng, base.shape, lod, count=count)
            texels = view.supersample(base)
            mean_normal = judge.unit(texels[..., :3].mean(0) * 2 - 1)
            half = judge.unit(mean_normal + rng.normal(0, 0.2, (count, 3)))
            lookups.append(lookup_matrix(view, len(base)))
            halves.append(half)
            truths.append(tone_map(judge.highlight(texels, half).mean(0)))
        self.lookups = sparse.vstack(lookups, "csr")
        self.halves, self.truth = np.concatenate(halves), np.concatenate(truths)

    def look_up(self, constants: Array, roughness: bool, rounded: bool = False) -> Array:
        chain = self.library.bake(self.material, constants, roughness)
        return self.lookups @ (judge.quantize(chain) if rounded else chain)

    def errors(self, normals: Array, roughness: Array) -> Array:
        texels = np.hstack([normals, roughness]).astype(float)
        return tone_map(judge.highlight(texels, self.halves)) - self.truth

    def psnr(self, constants: Array, rounded: bool = False) -> float:
        errors = self.errors(self.look_up(constants, False, rounded),
                             self.look_up(constants, True, rounded))
        return float(-10 * np.log10(mean_square(errors)))

    def normal_equations(self, parameters: Array) -> tuple[Array, Array]:
        """Gauss-Newton's matrix and gradient for the logarithm of the mean squared error."""
        constants = constants_of(parameters)
        normals, roughness = self.look_up(constants, False), self.look_up(constants, True)
        errors = self.errors(normals, roughness)

        def errors_at(moved: Array, name: str) -> Array:
            if name.startswith("normal_"):
                return self.errors(self.look_up(constants_of(moved), False), roughness)
            return self.errors(normals, self.look_up(constants_of(moved), True))

        jacobian = np.array([(errors_at(parameters + step, name) - errors) / STEP
                             for name, step in zip(NAMES, STEP * np.eye(len(NAMES)))])
        scale = len(errors) * mean_square(errors)
        return jacobian @ jacobian.T / scale, jacobian @ errors / scale


def mean_square(errors: Array) -> float:
    """The floor, at 60 dB, keeps a blank crop from outweighing the rest."""
    return float(np.mean(errors**2)) + 1e-6


def mean_psnr(trials: list[Trial], parameters: Array) -> float:
    return float(np.mean([trial.psnr(constants_of(parameters)) for trial in trials]))


def fit(trials: list[Trial], iterations: int) -> Array:
    """Levenberg-Marquardt. Gives the constants to three significant digits."""
    parameters = np.zeros(len(NAMES))
    score, damping = mean_psnr(trials, parameters), 0.01
    for iteration in range(iterations):
        matrices, gradients = zip(*(trial.normal_equations(parameters) for trial in trials))
        matrix, gradient = np.mean(matrices, 0), np.mean(gradients, 0)
        while damping < 100:
            moved = parameters - np.linalg.solve(matrix + damping * np.eye(len(NAMES)), gradient)
            moved_score = mean_psnr(trials, moved)
            if moved_score > score:
                parameters, score, damping = moved, moved_score, damping / 4
                break
            damping *= 4
        else:
            break
        print(f"step {iteration + 1}: {score:.3f} dB on the training materials", flush=True)
    return np.array([float(f"{value:.3g}") for value in constants_of(parameters)])


def report(title: str, trials: list[Trial], tables: list[Array]) -> Array:
    """Prints and returns the mean PSNR of each table, with chains rounded to 8 bits."""
    print(f"\n{title:24}{'start':>9}{'fitted':>9}{'shipped':>9}")
    scores = np.array([[trial.psnr(table, rounded=True) for table in tables] for trial in trials])
    names = np.array([trial.material.name for trial in trials])
    rows = {name: scores[names == name].mean(0) for name in names} | {"mean": scores.mean(0)}
    for name, row in rows.items():
        print(f"  {name:22}" + "".join(f"{score:9.2f}" for score in row))
    return rows["mean"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--corpus", type=Path, help="without it, only generated materials are used")
    parser.add_argument("--swap", action="store_true", help="train on the corpus's other half")
    parser.add_argument("--quick", action="store_true", help="a few seconds, on little data")
    parser.add_argument("--write", action="store_true", help="replace the shipped table")
    args = parser.parse_args()
    generated, crops, pixels, iterations = (5, 1, 150, 6) if args.quick else (60, 8, 500, 10)
    library, rng = Library(args.build), np.random.default_rng(1)

    real = [materials.read_material(args.corpus, name) for name in materials.CORPUS if args.corpus]
    real_training, real_held_out = real[args.swap::2], real[not args.swap::2]
    training = [materials.generate(seed) for seed in range(generated)]
    training += [materials.crop(material, rng) for material in real_training for _ in range(crops)]
    trials = [Trial(library, material, rng, pixels) for material in training]
    fitted = fit(trials, iterations)

    tables = [STARTS, fitted, read_table()]
    print(f"\n{'':26}{'fitted':>10}{'shipped':>10}")
    for name, value, shipped in zip(NAMES, fitted, tables[2]):
        print(f"{name:26}{value:10g}{shipped:10g}")
    report("training", trials, tables)
    held_out = [materials.generate(FIRST_HELD_OUT_SEED + seed) for seed in range(generated)]
    start, result, _ = report("held out, generated",
                              [Trial(library, each, rng, pixels) for each in held_out], tables)
    if real_held_out:
        report("held out, corpus",
               [Trial(library, each, rng, 6 * pixels) for each in real_held_out], tables)
    if result < start + 0.5:
        raise SystemExit("the fit gained less than 0.5 dB on its start")
    if args.write:
        write_table(fitted)


if __name__ == "__main__":
    main()
