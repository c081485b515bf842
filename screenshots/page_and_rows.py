"""Draws one of the demo's pages beside the rows that Strata makes of it."""

import json
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from picture import DARK, Painter

DOCUMENT = "agreements/juniper-reach-ports.pdf"
QUERY = ["SELECT classification, period_date, salary, _page", "FROM salary ORDER BY _table, _row LIMIT 12"]
MARKED_ROW = 5
# The top of the salary scale on the page's picture: left, top, right and bottom, in pixels.
TABLE = (165, 720, 1085, 1215)
POINTS = 20
DIM, MARK, PLAIN = "\x1b[38;2;150;156;168m", "\x1b[38;2;0;0;0;48;2;255;255;130m", "\x1b[0m"


def draw(strata: str, file: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:

        def run(*args: str) -> str:
            command = [strata, "--home", "home", *args]
            return subprocess.run(command, cwd=scratch, check=True, capture_output=True, text=True).stdout

        run("demo", "--write", ".")
        run("ingest", DOCUMENT)
        heading, rule, *rows, _ = run("query", " ".join(QUERY)).splitlines()
        table = json.loads(run("query", "--json", "SELECT min(_table) AS id FROM salary"))[0]["id"]
        run("source", table, str(MARKED_ROW), "salary", "--png", "page.png")
        page = Image.open(Path(scratch) / "page.png").crop(TABLE)

    rows[MARKED_ROW - 1] = MARK + rows[MARKED_ROW - 1] + PLAIN
    lines = [*(DIM + line + PLAIN for line in QUERY), "", heading, rule, *rows]
    answer = Painter(POINTS).paint("\n".join(lines), max(map(len, [*QUERY, rule])), len(lines))
    both = Image.new("RGB", (page.width + answer.width, page.height), DARK.paper)
    both.paste(page)
    both.paste(answer, (page.width, (page.height - answer.height) // 2))
    both.save(file, optimize=True)
