"""Draws a terminal's screen, as tmux captures it, into an image."""

from dataclasses import dataclass
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

FONTS = Path("/usr/share/fonts/truetype/dejavu")

Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class Palette:
    ink: str
    paper: str


DARK = Palette(ink="#d8dce4", paper="#14171d")
LIGHT = Palette(ink="#20242b", paper="#fbfaf7")

# The share of a cell that each block fills: from the left, and from the bottom.
BLOCKS: dict[str, tuple[float, float]] = {
    **{block: ((index + 1) / 8, 1) for index, block in enumerate("▏▎▍▌▋▊▉█")},
    **{block: (1, (index + 1) / 8) for index, block in enumerate("▁▂▃▄▅▆▇")},
}


class Painter:
    def __init__(self, size: int, palette: Palette = DARK) -> None:
        self.palette = palette
        self.plain = ImageFont.truetype(str(FONTS / "DejaVuSansMono.ttf"), size)
        self.bold = ImageFont.truetype(str(FONTS / "DejaVuSansMono-Bold.ttf"), size)
        self.width = round(self.plain.getlength("M"))
        self.height = sum(self.plain.getmetrics())

    def paint(self, captured: str, columns: int, rows: int) -> Image.Image:
        screen = pyte.Screen(columns, rows)
        pyte.Stream(screen).feed(captured.removesuffix("\n").replace("\n", "\r\n"))
        size = ((columns + 2) * self.width, rows * self.height + 2 * self.width)
        image = Image.new("RGB", size, self.palette.paper)
        draw = ImageDraw.Draw(image)
        cells = [
            (self.box(column, row), screen.buffer[row][column])
            for row in range(rows)
            for column in range(columns)
        ]
        # Every background first, since a letter may overhang its cell.
        for box, cell in cells:
            draw.rectangle(box, fill=self.colours(cell).paper)
        for box, cell in cells:
            self.letter(draw, box, cell)
        return image

    def box(self, column: int, row: int) -> Box:
        left, top = (column + 1) * self.width, row * self.height + self.width
        return left, top, left + self.width - 1, top + self.height - 1

    def colours(self, cell: pyte.screens.Char) -> Palette:
        ink, paper = colour(cell.fg, self.palette.ink), colour(cell.bg, self.palette.paper)
        return Palette(paper, ink) if cell.reverse else Palette(ink, paper)

    def letter(self, draw: ImageDraw.ImageDraw, box: Box, cell: pyte.screens.Char) -> None:
        left, top, right, bottom = box
        ink = self.colours(cell).ink
        if cell.data in BLOCKS:
            across, up = BLOCKS[cell.data]
            filled = (left, bottom - (bottom - top) * up, left + (right - left) * across, bottom)
            draw.rectangle(filled, fill=ink)
        elif cell.data.strip():
            is_border = "─" <= cell.data <= "╿"
            font = self.bold if cell.bold and not is_border else self.plain
            draw.text((left, top), cell.data, font=font, fill=ink)
        if cell.underscore:
            draw.line((left, bottom - 1, right, bottom - 1), fill=ink)


def colour(name: str, default: str) -> str:
    """pyte gives a colour's name, or six hex digits."""
    if name == "default":
        return default
    return f"#{name}" if set(name) <= set("0123456789abcdef") else name
