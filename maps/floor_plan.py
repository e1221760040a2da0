"""A floor plan made of solid shapes, as a robot with a laser would map it and as a model for Gazebo."""

import math
import random
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, product
from pathlib import Path

RESOLUTION = 0.05
OCCUPIED, UNKNOWN, FREE = 0, 205, 254
WALL_THICKNESS, WALL_HEIGHT = 0.15, 1.2

Span = tuple[float, float]


@dataclass(frozen=True)
class Solid:
    """A box between two corners, or the cylinder that fits in it. All in metres."""

    x0: float
    y0: float
    x1: float
    y1: float
    height: float
    is_round: bool = False

    def holds(self, x: float, y: float) -> bool:
        dx, dy = x - (self.x0 + self.x1) / 2, y - (self.y0 + self.y1) / 2
        return not self.is_round or math.hypot(dx, dy) <= (self.x1 - self.x0) / 2

    def sdf(self, name: str) -> str:
        width, depth = self.x1 - self.x0, self.y1 - self.y0
        box = f"<box><size>{width:.4g} {depth:.4g} {self.height}</size></box>"
        cylinder = f"<cylinder><radius>{width / 2:.4g}</radius><length>{self.height}</length></cylinder>"
        pose = f"<pose>{self.x0 + width / 2:.6g} {self.y0 + depth / 2:.6g} {self.height / 2:.4g} 0 0 0</pose>"
        shape = f"{pose}<geometry>{cylinder if self.is_round else box}</geometry>"
        colour = "0.8 0.8 0.8 1" if self.height == WALL_HEIGHT else "0.7 0.5 0.3 1"
        material = f"<material><ambient>{colour}</ambient><diffuse>{colour}</diffuse></material>"
        return (
            f'      <collision name="{name}">{shape}</collision>\n'
            f'      <visual name="{name}_look">{shape}{material}</visual>\n'
        )


@dataclass
class FloorPlan:
    name: str
    origin: tuple[float, float]
    size: tuple[int, int]
    inside: tuple[float, float]
    solids: list[Solid] = field(default_factory=list)
    # Where the laser looks out through glass, and which way: x, y, heading.
    windows: list[tuple[float, float, float]] = field(default_factory=list)

    def box(self, x: float, y: float, width: float, depth: float, height: float = 0.75) -> None:
        self.solids.append(Solid(x, y, x + width, y + depth, height))

    def post(self, x: float, y: float, radius: float, height: float = 0.75) -> None:
        self.solids.append(Solid(x - radius, y - radius, x + radius, y + radius, height, is_round=True))

    def wall_along_x(self, y: float, span: Span, *doors: Span) -> None:
        for start, end in _between_doors(span, doors):
            self.box(start, y, end - start, WALL_THICKNESS, WALL_HEIGHT)

    def wall_along_y(self, x: float, span: Span, *doors: Span) -> None:
        for start, end in _between_doors(span, doors):
            self.box(x, start, WALL_THICKNESS, end - start, WALL_HEIGHT)

    def outer_walls(self, xs: Span, ys: Span) -> None:
        for y in ys:
            self.wall_along_x(y, xs)
        for x in xs:
            self.wall_along_y(x, ys)

    def save(self, folder: Path) -> None:
        (folder / f"{self.name}.png").write_bytes(_png(self._scan(), *self.size))
        (folder / f"{self.name}.yaml").write_text(
            f"image: {self.name}.png\nmode: trinary\nresolution: {RESOLUTION}\n"
            f"origin: [{self.origin[0]}, {self.origin[1]}, 0.0]\n"
            "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
        )

    def save_model(self, file: Path) -> None:
        solids = "".join(solid.sdf(f"solid_{number}") for number, solid in enumerate(self.solids))
        file.write_text(
            '<?xml version="1.0"?>\n<!-- Written by maps/generate.py, together with the map. -->\n'
            f'<sdf version="1.8">\n  <model name="{self.name}">\n    <static>true</static>\n'
            f'    <link name="solids">\n{solids}    </link>\n  </model>\n</sdf>\n'
        )

    def _cell(self, x: float, y: float) -> tuple[int, int]:
        return round((x - self.origin[0]) / RESOLUTION), round((y - self.origin[1]) / RESOLUTION)

    def _solid_cells(self) -> set[int]:
        cells = set()
        for solid in self.solids:
            (left, bottom), (right, top) = self._cell(solid.x0, solid.y0), self._cell(solid.x1, solid.y1)
            for column, row in product(range(left, right), range(bottom, top)):
                x, y = self.origin[0] + (column + 0.5) * RESOLUTION, self.origin[1] + (row + 0.5) * RESOLUTION
                if solid.holds(x, y):
                    cells.add(row * self.size[0] + column)
        return cells

    def _scan(self) -> bytearray:
        """The floor is free, the surfaces around it are occupied and ragged, and what lies behind is unknown."""
        width, height = self.size
        noise = random.Random(self.name)
        solid = self._solid_cells()
        pixels = bytearray([UNKNOWN]) * (width * height)
        column, row = self._cell(*self.inside)
        floor, surfaces = [row * width + column], []
        while floor:
            cell = floor.pop()
            for step in (1, -1, width, -width, width + 1, width - 1, 1 - width, -1 - width):
                if pixels[cell + step] == UNKNOWN:
                    pixels[cell + step] = OCCUPIED if cell + step in solid else FREE
                    if cell + step not in solid:
                        floor.append(cell + step)
                if abs(step) in (1, width) and cell + step in solid:
                    surfaces.append((cell, step))
        for cell, step in surfaces:
            if noise.random() < 0.7:
                pixels[cell + 2 * step] = OCCUPIED
            if noise.random() < 0.05:
                pixels[cell] = OCCUPIED
        for window in self.windows:
            for cell in self._rays(window, noise):
                if pixels[cell] == UNKNOWN and cell not in solid:
                    pixels[cell] = FREE
        return pixels

    def _rays(self, window: tuple[float, float, float], noise: random.Random) -> Iterator[int]:
        x, y, heading = window
        for _ in range(30):
            angle = heading + noise.uniform(-0.7, 0.7)
            for step in range(noise.randrange(30, 90)):
                reach = step * RESOLUTION / 2
                column, row = self._cell(x + reach * math.cos(angle), y + reach * math.sin(angle))
                if 0 <= column < self.size[0] and 0 <= row < self.size[1]:
                    yield row * self.size[0] + column


def _between_doors(span: Span, doors: tuple[Span, ...]) -> list[Span]:
    edges = [span[0], *(edge for door in doors for edge in door), span[1] + WALL_THICKNESS]
    return list(pairwise(edges))[::2]


def _png(pixels: bytearray, width: int, height: int) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + pixels[row * width : (row + 1) * width] for row in reversed(range(height)))
    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 9)) + chunk(b"IEND", b"")
