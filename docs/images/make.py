"""Makes the manual's pictures, by running commands and photographing figures of their reports.

    python docs/images/make.py                      # all that need no data set
    python docs/images/make.py --campus DIR campus  # the README's

It needs kenyon and chromium on the PATH, and Pillow. The README's picture also needs GTSAM, and a
folder with the frames day/ and evening/, and the tables day-odometry.csv and evening-odometry.csv.
"""

import argparse
import contextlib
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageChops, ImageOps

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples"
STYLE = "<style>button, figcaption { display: none } .bar { border: 0 }</style>"


def kenyon(arguments: str) -> None:
    subprocess.run(["kenyon", *shlex.split(arguments)], check=True, stdout=subprocess.DEVNULL)


def report(arguments: str) -> dict[str, str]:
    """Runs a command, and returns the HTML of its report's figures by their titles, and of its "style"."""
    kenyon(arguments + " --report report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    figures = re.findall(r'(<figure[^>]*>\s*<div class="bar"><h3>(.*?)</h3>.*?</figure>)', page, re.DOTALL)
    return {"style": re.findall("<style>.*?</style>", page, re.DOTALL)[0]} | {title: html for html, title in figures}


def select(figures: dict[str, str], *titles: str) -> list[str]:
    return [figures[title] for title in ("style", *titles)]


def photograph(parts: list[str], target: Path) -> None:
    """Lays figures out as a report does, and saves them with a narrow white margin."""
    page = f'<meta charset="utf-8"><main><div class="figures">{"".join(parts)}</div></main>{STYLE}'
    Path("page.html").write_text(page, encoding="utf-8")
    flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --hide-scrollbars"
    size = "--window-size=1100,1600 --force-device-scale-factor=1.5"
    command = f"chromium {flags} {size} --screenshot=page.png page.html"
    subprocess.run(command.split(), check=True, capture_output=True)
    shot = Image.open("page.png").convert("RGB")
    framed = ImageOps.expand(shot.crop(ImageChops.invert(shot).getbbox()), 16, "white")
    framed.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE).save(target, optimize=True)


def bees() -> list[str]:
    stimuli = "--plus grating:0@10 --minus grating:90@10 --probe grating:-90..90/30@10"
    return select(report(f"condition --eye apis --bees 8 --trials 5 {stimuli}"), "Valence", "Generalisation gradient")


def loops() -> list[str]:
    command = "map --memory site.kmem --fov 80 --odometry"
    kenyon(f"{command} examples/poses/day.csv examples/route/day")
    figures = report(f"{command} examples/poses/dusk-odometry.csv examples/route/dusk")
    return select(figures, "The path from above", "The loops in order")


def spikes() -> list[str]:
    figures = report("inspect --model ranger-snn examples/route/day/07.jpg")
    return select(figures, "Image", "Lamina", "Medulla", "Lobula", "Raster")


def inspection() -> list[str]:
    figures = report("inspect examples/flowers/sunflower/1.jpg")
    return select(figures, "Image", "Retina", "Medulla", "Lobula", "The three tracts", "The code")


def route() -> list[str]:
    figures = report("navigate --protocols hard --only Route1")
    return select(figures, "Hard", "Familiarity against heading")


def campus() -> list[str]:
    for drive in "day", "evening":
        kenyon(f"map --memory campus.kmem --odometry campus/{drive}-odometry.csv campus/{drive}")
    before = report("memory export campus.kmem --g2o campus.g2o")
    subprocess.run([sys.executable, "examples/optimise.py", "campus.g2o", "corrected.g2o"], check=True)
    kenyon("memory poses --set corrected.g2o campus.kmem")
    after = report("memory export campus.kmem")
    title = "The path from above"
    paths = {"By odometry, with the loops that Kenyon found": before, "Corrected by those loops": after}
    return [before["style"]] + [
        figures[title].replace(title, heading).replace(">walk 0<", ">by day<").replace(">walk 1<", ">evening<")
        for heading, figures in paths.items()
    ]


PICTURES = {"bees": bees, "loops": loops, "spikes": spikes, "report": inspection, "route": route, "campus": campus}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="some of " + ", ".join(PICTURES))
    parser.add_argument("--campus", type=Path, help="the folder of the campus drives")
    options = parser.parse_args()
    for name in options.names or [name for name in PICTURES if name != "campus" or options.campus]:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "examples").symlink_to(EXAMPLES)
            if options.campus:
                Path(folder, "campus").symlink_to(options.campus.resolve())
            with contextlib.chdir(folder):
                photograph(PICTURES[name](), HERE / f"{name}.png")
