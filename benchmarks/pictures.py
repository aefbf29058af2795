"""Save the tutorial's pictures from the app: python -m benchmarks.pictures docs/images"""

import sys
from pathlib import Path

from PIL import Image

from benchmarks import driver

VIEWS = {
    "lines": "Lines",
    "ascent": "Lines?view=Convergence",
    "comparison": "Lines?view=Comparison",
}


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with driver.chromium() as browser, driver.serve() as address:
        visitor = driver.Visitor(browser, address)
        for name, path in VIEWS.items():
            visitor.open(path)
            if name == "ascent":
                visitor.slider("Position").fill("16")
            slide = Image.open(visitor.download("PNG", folder)).convert("RGB").resize((1280, 720))
            (folder / "lines.png").unlink()
            slide.quantize(128, Image.Quantize.MAXCOVERAGE).save(
                folder / f"tutorial_{name}.png", optimize=True
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
