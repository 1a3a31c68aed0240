"""Opens models and encodes images."""

import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _header as c
from ._codes import to_dense, to_sparse
from ._images import Batch, Images
from ._inspection import Inspection, read_inspection
from ._library import Owned, StrPath, builtins, interruptibly, to_int32, to_text
from ._stepper import Stepper

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def open(
    name_or_path: StrPath | None = None,
    *,
    size: int | tuple[int, int] | None = None,
    channels: str | None = None,
    scan: int | None = None,
    patch: int | str | None = None,
    decay: float | None = None,
    steps: int | None = None,
    dwell: int | None = None,
    silence: str | Sequence[str] = (),
    adapt: bool = False,
    unit_range: bool = False,
    seed: int = 0,
    threads: int | None = None,
) -> "Model":
    """Opens a built-in model by name, a .safetensors or .pth file, or the default model.

    The options are the flags of `kenyon encode`, with the same defaults.

    Args:
        size: What images or fixations are resized to: a side, or (width, height).
        channels: The two of R, G and B that feed the photoreceptors.
        scan: The number of fixations along a random path, whose codes are accumulated.
        patch: The side of a fixation: 75, "150-400", "95%" or "30%-80%".
        decay: The share of the accumulated code that outlasts each fixation.
        steps: How long a spiking model sees an image.
        dwell: How many steps a spiking model holds each fixation.
        silence: Tracts to lesion, of "asot", "aiot" and "lot".
        adapt: Lets paper-ann's thresholds adapt, so that a code depends on the images before it.
        unit_range: Gives paper-ann input in [0, 1], as `--input-range 0,1` does.
        seed: With an image's pixels, decides its scan paths and input spikes.
        threads: How many cores one call may use. Codes do not depend on it.
    """
    if isinstance(size, str):
        raise TypeError(f"size is a side or (width, height), not the text {size!r}")
    width, height = size if isinstance(size, Sequence) else (size, size)
    options = {
        "width": width,
        "height": height,
        "channels": channels,
        "scan": scan,
        "patch": None if patch is None else str(patch),
        "decay": decay,
        "steps": steps,
        "dwell": dwell,
        "silence": silence.split(",") if isinstance(silence, str) else list(silence),
        "adapt": adapt,
        "unit_range": unit_range,
        "seed": seed,
        "threads": threads,
    }
    text = json.dumps(options, allow_nan=False, default=np.generic.item)
    return Model(Owned("open", to_text(name_or_path or ""), text.encode()))


class Model:
    """A model's weights with encoding options. Get one from `open`.

    Threads may share it. It pickles as its name, fingerprint and options, and not its weights.

    Attributes:
        name: A built-in model's numbered name, or a file's absolute path.
        architecture: paper-ann, paper-snn, forager or forager-snn.
        fingerprint: Identifies the weights. Only codes of one fingerprint can be compared.
        spiking: Whether the codes are spike counts.
        cells: The number of Kenyon cells, and so the length of a code.
        options: The arguments of `open`, with the defaults filled in.
    """

    def __init__(self, handle: Owned) -> None:
        self._handle = handle
        info = Owned("model_info", handle).json()
        self.name: str = info["name"] if info["name"] in builtins() else os.path.abspath(info["name"])
        self.architecture: str = info["architecture"]
        self.fingerprint: str = info["fingerprint"]
        self.spiking: bool = info["spiking"]
        self.cells: int = info["cells"]
        options = info["options"]
        self.options: dict[str, Any] = {"size": (options.pop("width"), options.pop("height")), **options}

    def __repr__(self) -> str:
        return f"kenyon.open({self.name!r}, {', '.join(f'{key}={value!r}' for key, value in self.options.items())})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.name, self.fingerprint, self.options)

    @overload
    def encode(self, images: Images, *, scans: int = 1, sparse: Literal[False] = False) -> NDArray[np.float32]: ...
    @overload
    def encode(self, images: Images, *, scans: int = 1, sparse: Literal[True]) -> "csr_array": ...
    @overload
    def encode(self, images: Images, *, scans: int = 1, sparse: bool) -> "NDArray[np.float32] | csr_array": ...
    def encode(self, images: Images, *, scans: int = 1, sparse: bool = False) -> "NDArray[np.float32] | csr_array":
        """Returns the codes of images, N×cells, equal to the command's for the same pixels.

        Args:
            images: A file, folder or archive; a PIL image; uint8 RGB pixels, H×W×3 or N×H×W×3 (grey and RGBA
                too); or an iterable of these. One image gives one row.
            scans: Rows for each image, each from a path of its own. Above 1, the model needs the option `scan`.
            sparse: Return a SciPy CSR array.
        """
        return (to_sparse if sparse else to_dense)(self._encode(Batch.of_images(images), scans), self.cells)

    def encode_planes(self, planes: ArrayLike) -> NDArray[np.float32]:
        """Returns the codes of what the photoreceptors see: N×2×H×W at the model's size, green and blue from 0 to 1."""
        return to_dense(self._encode(Batch.of_planes(planes)), self.cells)

    def _encode(self, batch: Batch, scans: int = 1) -> c.Codes:
        def work(stop: object) -> c.Codes:
            return Owned("encode", self._handle, batch.records.ctypes, len(batch), to_int32(scans), stop).view(c.Codes)

        # A lone frame is over too soon to be worth another thread.
        brief = len(batch) == scans == 1 and batch.records["format"][0] != c.PATH
        return work(None) if brief else interruptibly(work)

    def inspect(self, image: Images) -> Inspection:
        """Encodes one image, and records every stage on the way."""
        batch = Batch.of_images(image)
        return read_inspection(Owned("inspect", self._handle, batch.only().ctypes).view(c.Inspection))

    def stepper(self) -> Stepper:
        """Returns a spiking network at rest, in darkness. The model must spike, and must not scan."""
        return Stepper(Owned("stepper_new", self._handle), self.cells)


def _reopen(name: str, fingerprint: str, options: dict[str, Any]) -> Model:
    model = open(name, **options)
    if model.fingerprint != fingerprint:
        raise ValueError(
            f"model {name} had the fingerprint {fingerprint} when it was pickled, and now {model.fingerprint}"
        )
    return model
