"""Plays the demos in tmux and saves their screens beside this file: capture.py PATH_TO_STRATA"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

import page_and_rows
from picture import DARK, LIGHT, Painter, Palette

FOLDER = Path(__file__).parent
STILL_POINTS, FILM_POINTS = 20, 15
PATIENCE_SECONDS = 240
# The film is shot once a second, and plays faster than life.
FRAME_MILLISECONDS, LAST_FRAME_MILLISECONDS = 450, 5000


@dataclass
class Terminal:
    socket: Path
    columns: int
    rows: int

    def tmux(self, *args: str) -> str:
        command = ["tmux", "-u", "-f", os.devnull, "-S", str(self.socket), *args]
        settings = {**os.environ, "STRATA_USER": "steward", "NO_COLOR": "", "COLORFGBG": ""}
        return subprocess.run(command, env=settings, check=True, capture_output=True, text=True).stdout

    def press(self, *keys: str) -> None:
        for key in keys:
            self.tmux("send-keys", key)
            time.sleep(0.4)

    def capture(self) -> str:
        return self.tmux("capture-pane", "-p", "-e", "-N")

    def watch(self, text: str, every: float = 0.1) -> list[str]:
        """The screens up to the first that has the text."""
        screens: list[str] = []
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in (plain := self.tmux("capture-pane", "-p")):
            if time.monotonic() > deadline:
                sys.exit(f"The screen never showed {text!r}:\n{plain}")
            screens.append(self.capture())
            time.sleep(every)
        return [*screens, self.capture()]

    def shoot(self, name: str, palette: Palette = DARK) -> None:
        image = Painter(STILL_POINTS, palette).paint(self.capture(), self.columns, self.rows)
        image.quantize(dither=Image.Dither.NONE).save(FOLDER / f"{name}.png", optimize=True)

    def film(self, name: str, screens: list[str]) -> None:
        painter = Painter(FILM_POINTS)
        frames = [painter.paint(screen, self.columns, self.rows) for screen in screens]
        first, *rest = [frame.quantize(64, dither=Image.Dither.NONE) for frame in frames]
        lengths = [FRAME_MILLISECONDS] * len(rest) + [LAST_FRAME_MILLISECONDS]
        first.save(FOLDER / f"{name}.gif", save_all=True, append_images=rest, duration=lengths, loop=0)


@contextmanager
def demo(strata: str, *args: str, columns: int = 120, rows: int = 36) -> Iterator[Terminal]:
    with tempfile.TemporaryDirectory() as scratch:
        terminal = Terminal(Path(scratch) / "tmux", columns, rows)
        terminal.tmux("new-session", "-d", "-x", str(columns), "-y", str(rows), strata, "demo", *args)
        try:
            yield terminal
        finally:
            terminal.tmux("send-keys", "C-c")


def story(strata: str) -> None:
    with demo(strata) as terminal:
        screens = terminal.watch("rows in")[-1:]
        terminal.shoot("sql")
        stills = [
            ("e set cell", 0.5, "source"),
            ("of 12 read", 4, "overview"),
            ("does not add up", 0.5, "findings"),
            ("Closes a finding", 0.5, "correction"),
        ]
        for text, delay, name in stills:
            screens += terminal.watch(text, every=1)
            time.sleep(delay)
            terminal.shoot(name)
        screens += terminal.watch("The rest are yours", every=1)
        terminal.film("demo", screens)


def drift(strata: str) -> None:
    with demo(strata, "--scenario", "drift") as terminal:
        terminal.watch("The gate parked")
        terminal.press("5", "G")
        for key, name in [("5", "review"), ("3", "families"), ("4", "budget"), ("6", "model")]:
            terminal.press(key)
            terminal.shoot(name)
        terminal.press("8", "Enter")
        terminal.shoot("documents")
        terminal.press("5", "?")
        terminal.shoot("help")
        terminal.press("Escape", "m", "Enter")
        terminal.shoot("mapping")
    with demo(strata, "--scenario", "drift", "--theme", "light", columns=80, rows=24) as terminal:
        terminal.watch("The gate parked")
        terminal.press("1")
        terminal.shoot("light-80x24", LIGHT)


def storm(strata: str) -> None:
    with demo(strata, "--scenario", "storm") as terminal:
        terminal.watch("Three rounds")
        time.sleep(5)
        terminal.shoot("locks")


if __name__ == "__main__":
    page_and_rows.draw(sys.argv[1], FOLDER / "page-and-rows.png")
    for scene in (story, drift, storm):
        scene(sys.argv[1])
