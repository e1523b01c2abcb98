"""Draw the demo's two pictures into `examples/`."""

import itertools
import math
from pathlib import Path

from PIL import Image, ImageDraw

SIDE = 1344  # Drawn at three times the size, then reduced, for smooth edges.
Point = tuple[float, float]


def curve(start: Point, control: Point, end: Point) -> list[Point]:
    """A quadratic Bézier curve."""
    return [
        (
            (1 - t) ** 2 * start[0] + 2 * t * (1 - t) * control[0] + t**2 * end[0],
            (1 - t) ** 2 * start[1] + 2 * t * (1 - t) * control[1] + t**2 * end[1],
        )
        for t in (step / 24 for step in range(25))
    ]


def animal() -> Image.Image:
    image = Image.new("RGB", (SIDE, SIDE), "#27375f")
    draw = ImageDraw.Draw(image)
    draw.circle((672, 640), 480, "#f6edc6")
    shoulder, wrist = (70, 620), (290, 420)
    tips = [(630, 560), (470, 760), (270, 810), (50, 850)]
    wing = curve(shoulder, (190, 590), wrist) + curve(wrist, (500, 400), tips[0])
    for start, end in itertools.pairwise(tips):
        wing += curve(start, ((start[0] + end[0]) / 2 - 30, (start[1] + end[1]) / 2 - 100), end)
    for side in (-1, 1):

        def mirrored(points: list[Point], side: int = side) -> list[Point]:
            return [(672 + side * x, y) for x, y in points]

        draw.polygon(mirrored(wing), "#3b2d33")
        for tip in tips[:3]:
            draw.line(mirrored([wrist, tip]), "#1d1518", 10)
        draw.polygon(mirrored([(15, 480), (95, 350), (90, 530)]), "#54403a")
        draw.line(mirrored([(35, 840), (55, 930)]), "#1d1518", 16)
    draw.ellipse((577, 570, 767, 880), "#54403a")
    draw.circle((672, 540), 92, "#54403a")
    for side in (-1, 1):
        draw.circle((672 + side * 36, 525), 14, "#f6edc6")
        draw.polygon([(672 + side * x, y) for x, y in [(12, 580), (34, 580), (23, 612)]], "white")
    return image


def club() -> Image.Image:
    image = Image.new("RGB", (SIDE, SIDE), "#6fae5c")
    draw = ImageDraw.Draw(image)

    def along(distance: float, offset: float = 0) -> Point:
        return 190 + (distance + offset) / math.sqrt(2), 1150 - (distance - offset) / math.sqrt(2)

    def radius(distance: float) -> float:
        share = min(max((distance - 300) / 600, 0), 1)
        return 27 + 48 * share * share * (3 - 2 * share)

    for distance in range(1280):
        draw.circle(along(distance), radius(distance), "#dcae6c" if distance > 330 else "#33302e")
    draw.line([along(0, -48), along(0, 48)], "#dcae6c", 36)
    for share in (-0.5, 0, 0.45):
        draw.line([along(d, share * radius(d)) for d in range(480, 1260, 20)], "#c4914e", 5)
    draw.circle((960, 960), 115, "white")
    draw.arc((740, 860, 925, 1060), -58, 58, "#c9302c", 9)
    draw.arc((995, 860, 1180, 1060), 122, 238, "#c9302c", 9)
    return image


if __name__ == "__main__":
    folder = Path(__file__).parent.parent / "examples"
    animal().reduce(3).save(folder / "bat.png", optimize=True)
    club().reduce(3).save(folder / "baseball-bat.png", optimize=True)
