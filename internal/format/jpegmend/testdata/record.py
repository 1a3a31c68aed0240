"""Save one picture with and without restart markers: python record.py."""

import numpy as np
from PIL import Image

pixels = np.random.default_rng(1).integers(0, 256, (27, 37, 3), dtype=np.uint8)
pixels[:, 20:] //= 16  # nearly flat, for runs of blocks with nothing new
picture = Image.fromarray(pixels)
for sampling in ("420", "422"):
    options = {"progressive": True, "quality": 85, "subsampling": ":".join(sampling)}
    picture.save(f"{sampling}-plain.jpg", None, **options)
    picture.save(f"{sampling}-restart-rows.jpg", None, restart_marker_rows=1, **options)
    picture.save(f"{sampling}-restart-blocks.jpg", None, restart_marker_blocks=3, **options)
