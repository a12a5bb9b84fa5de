"""Pairs of a normal map and a roughness map, generated or from the corpus, for fit_highlight.py."""
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy import ndimage, spatial

from judge import Array, unit

SIDE = 256

# name: (normal map, roughness map, the channel that holds roughness, whether it repeats)
CORPUS = {
    "chess_bishop": ("pbr/chess_bishop/bishop_black_normal.jpg",
                     "pbr/chess_bishop/bishop_black_roughness.jpg", 0, False),
    "rock058": ("pbr/rock058/normal.jpg", "pbr/rock058/roughness.jpg", 0, True),
    "monobloc_chair": ("scenes/monobloc_chair/textures/plastic_monobloc_chair_01_nor_gl_1k.jpg",
                       "scenes/monobloc_chair/textures/plastic_monobloc_chair_01_arm_1k.jpg",
                       1, False),
    "facade005": ("pbr/facade005/normal.jpg", "pbr/facade005/roughness.jpg", 0, True),
    "hatchback": ("pbr/hatchback/MODERNHATCH_body_normal.png",
                  "pbr/hatchback/MODERNHATCH_body_metallicRoughness.png", 1, False),
    "ship_hull": ("pbr/ship_hull/dutch_ship_medium_hull_nor_gl_1k.jpg",
                  "pbr/ship_hull/dutch_ship_medium_hull_arm_1k.jpg", 1, False),
}


@dataclass
class Material:
    name: str
    normals: Array  # square, RGBA, 8 bits
    roughness: Array  # of the same size, one channel, 8 bits
    repeats: bool


def read_material(corpus: Path, name: str) -> Material:
    normal_path, roughness_path, channel, repeats = CORPUS[name]
    normals = np.asarray(Image.open(corpus / normal_path).convert("RGB").convert("RGBA"))
    roughness = np.asarray(Image.open(corpus / roughness_path).convert("RGB"))[..., channel]
    return Material(name, normals, np.ascontiguousarray(roughness), repeats)


def crop(material: Material, rng: Generator) -> Material:
    top, left = rng.integers(0, len(material.roughness) - SIDE, 2)
    area = np.s_[top:top + SIDE, left:left + SIDE]
    return Material(material.name, material.normals[area].copy(), material.roughness[area].copy(),
                    repeats=False)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def fractal_noise(rng: Generator, falloff: float) -> Array:
    """Repeating noise of deviation 1, whose amplitude falls as the frequency to `falloff`."""
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(SIDE, 1), np.fft.fftfreq(SIDE, 1)))
    spectrum = np.fft.rfft2(rng.normal(size=(SIDE, SIDE))) * (frequency + 2 / SIDE) ** -falloff
    noise = np.fft.irfft2(spectrum)
    return (noise - noise.mean()) / noise.std()


def slopes_of(height: Array) -> Array:
    return np.dstack([np.roll(height, 1, axis) - np.roll(height, -1, axis) for axis in (1, 0)]) / 2


def distances_to_points(rng: Generator, count: int) -> Array:
    """From each texel to the nearest and second nearest of some random points."""
    tree = spatial.cKDTree(rng.random((count, 2)) * SIDE, boxsize=SIDE)
    return tree.query(np.indices((SIDE, SIDE)).T, k=2)[0]


# Each kind of surface gives its height in texels, and a mask of where its roughness differs.

def bumps(rng: Generator) -> tuple[Array, Array]:
    height = fractal_noise(rng, rng.uniform(1, 2.5))
    height *= log_uniform(rng, 0.05, 0.5) / slopes_of(height).std()
    return height, np.clip(fractal_noise(rng, 1.5) * 2 - 1, 0, 1)


def tiles(rng: Generator) -> tuple[Array, Array]:
    pitches = SIDE / rng.integers(2, 12, 2)
    x, y = ((np.arange(SIDE) + rng.random() * pitch) % pitch for pitch in pitches)
    to_joint = np.minimum.outer(np.minimum(y, pitches[1] - y), np.minimum(x, pitches[0] - x))
    joint, bevel = rng.uniform(0.5, 2.5), rng.uniform(1, 4)
    height = np.clip(to_joint - joint, 0, bevel) * rng.uniform(0.2, 1.2)
    return height, np.clip(joint + 1 - to_joint, 0, 1)


def rivets(rng: Generator) -> tuple[Array, Array]:
    distance = distances_to_points(rng, int(rng.integers(15, 120)))[..., 0]
    radius = rng.uniform(2, 8)
    dome = np.sqrt(np.maximum(radius**2 - distance**2, 0))
    return dome * rng.uniform(0.2, 0.8), np.clip(radius - distance, 0, 1)


def scratches(rng: Generator) -> tuple[Array, Array]:
    depth = np.zeros((SIDE, SIDE))
    for _ in range(rng.integers(20, 200)):
        angle = rng.uniform(0, np.pi)
        along = np.arange(0, rng.uniform(10, 120), 0.5)
        x, y = (rng.random((2, 1)) * SIDE + np.outer([np.cos(angle), np.sin(angle)], along))
        depth[y.astype(int) % SIDE, x.astype(int) % SIDE] = rng.random()
    depth = ndimage.gaussian_filter(depth, rng.uniform(0.5, 1.2), mode="wrap")
    return -depth * log_uniform(rng, 0.5, 4), np.clip(2 * depth, 0, 1)


def cobbles(rng: Generator) -> tuple[Array, Array]:
    distances = distances_to_points(rng, int(log_uniform(rng, 20, 600)))
    to_joint = (distances[..., 1] - distances[..., 0]) / 2
    rounding = rng.uniform(1, 6)
    height = np.tanh(to_joint / rounding) * rounding * rng.uniform(0.3, 1.2)
    return height, np.clip(2 - to_joint, 0, 1)


KINDS = [bumps, tiles, rivets, scratches, cobbles]


def generate(index: int) -> Material:
    """The kinds take turns. Each gets a fine grain, and uneven roughness."""
    rng = np.random.default_rng(index)
    kind = KINDS[index % len(KINDS)]
    height, mask = kind(rng)
    grain = slopes_of(fractal_noise(rng, rng.uniform(0.5, 2)))
    slopes = slopes_of(height) + grain * log_uniform(rng, 0.002, 0.12) / grain.std()
    normals = unit(np.dstack([slopes, np.ones((SIDE, SIDE))]))
    surface = 0.7 * rng.random() ** 2  # a third are near mirrors, which are the hardest
    roughness = surface + mask * rng.uniform(-0.3 * surface, 0.9 - surface)
    roughness += fractal_noise(rng, rng.uniform(0.7, 1.7)) * surface * log_uniform(rng, 0.02, 0.3)
    texels = np.dstack([normals / 2 + 0.5, np.ones((SIDE, SIDE)), roughness])
    texels = np.round(np.clip(texels, 0, 1) * 255).astype(np.uint8)
    return Material(kind.__name__, texels[..., :4].copy(), texels[..., 4].copy(), repeats=True)
