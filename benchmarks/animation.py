"""Record the README's animation, a drag and an ascent: python -m benchmarks.animation assets/lines.gif"""

import sys
from io import BytesIO

import numpy as np
from PIL import Image

from benchmarks.driver import Visitor, chromium, serve

SIZE = (960, 540)


def main() -> None:
    frames, durations = [], []
    with serve() as address, chromium() as browser:
        visitor = Visitor(browser, address, width=1280, height=720).open("Lines?seed=3")
        page = visitor.page

        def shoot(milliseconds: int) -> None:
            frames.append(Image.open(BytesIO(page.screenshot())).convert("RGB").resize(SIZE, Image.LANCZOS))
            durations.append(milliseconds)

        page.locator(".st-key-slider_epsilon .curve svg").wait_for()
        shoot(800)
        for label, shares in (("Outliers", [0.08, 0.32, 0.08]), ("σ_d", [0.56, 0.85, 0.56])):
            box = visitor.slider(label).bounding_box()
            assert box
            for moment in np.linspace(0, 2, 13):
                share = np.interp(moment, range(3), shares)
                page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
                if not moment:
                    page.mouse.down()
                page.wait_for_timeout(150)
                shoot(150)
            page.mouse.up()
            visitor.settle()
        scrubber = visitor.go("Lines?seed=3&view=Convergence&prior=poor&sigma=0.04").slider("Position")
        for frame in [*range(28), int(scrubber.get_attribute("max") or 0)]:
            scrubber.fill(str(frame))
            shoot(220)
    durations[-1] = 1800
    palette = Image.fromarray(np.vstack([frames[0], frames[-1]])).quantize(96, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(sys.argv[1], save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


if __name__ == "__main__":
    main()
