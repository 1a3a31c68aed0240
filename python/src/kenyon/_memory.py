"""Learns labels, rewards and places from codes."""

import contextlib
import ctypes
import json
import os
import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
from numpy.typing import ArrayLike

from . import _header as c
from ._codes import from_matrix, to_rows
from ._conditioning import Conditioning
from ._frames import Poses, each, find_poses, of_files, set_times
from ._images import Batch, Images
from ._library import Owned, StrPath, call, interruptibly, to_int32, to_text
from ._model import Model
from ._places import Answer, Mapper, Walk, read_answer
from ._route import Routes

if TYPE_CHECKING:
    from scipy.sparse import sparray

Stimuli: TypeAlias = Union[Images, "sparray"]


class Memory(Conditioning, Routes):
    """A mushroom body, which learns from the codes of one model in one pass. Threads may share it.

    Its methods take `stimuli`: images, which it encodes with `model`, or that model's codes, as a NumPy array of
    floats or a SciPy sparse matrix.
    """

    def __init__(
        self,
        model: Model,
        *,
        learning_rate: float = 0.6,
        punishment_rate: float | None = None,
        forgetting: float = 0.0,
        spread: float = 0.05,
    ) -> None:
        """Makes an empty memory, which learns rewards by the `Rule` of these settings."""
        if not isinstance(model, Model):
            raise TypeError(f"a memory needs a model from kenyon.open, not {model!r}")
        self.model = model
        self._handle = Owned("memory_new", model._handle)
        self.set_rule(
            learning_rate=learning_rate, punishment_rate=punishment_rate, forgetting=forgetting, spread=spread
        )

    def copy(self, model: Model | None = None) -> "Memory":
        """Returns a memory that knows the same, and learns apart. Give a lesioned `model` to see through that.

        The lesion is the model's alone: a saved memory opens with the options that it was first made with.
        """
        twin = type(self).__new__(type(self))
        twin.model = model or self.model
        call("memory_check", self._handle, twin.model._handle)
        twin._handle = Owned("memory_copy", self._handle)
        return twin

    def __copy__(self) -> "Memory":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Memory":
        return self.copy()

    @classmethod
    def load(cls, path: StrPath, model: Model | None = None) -> "Memory":
        """Reads a file of `save` or of `kenyon learn`, and opens its model with its options.

        Give `model` if its file has moved, or for another seed or number of threads. Other weights are refused.
        """
        memory = cls.__new__(cls)
        memory._handle = Owned("memory_load", to_text(path))
        memory.model = model or Model(Owned("memory_model", memory._handle))
        call("memory_check", memory._handle, memory.model._handle)
        return memory

    def save(self, path: StrPath) -> None:
        """Updates the file all at once: a crash or a full disk leaves the previous memory whole.

        If only places are new since it was loaded or saved, they are appended.
        """
        call("memory_save", self._handle, to_text(path))

    def verify(self) -> None:
        """Reads and checks every place of a large map, which `load` leaves in the file."""
        call("memory_verify", self._handle)

    @staticmethod
    @contextlib.contextmanager
    def lock(path: StrPath) -> Iterator[None]:
        """Waits for other writers of a file, such as `kenyon learn`, and keeps them out. Load and save inside it."""
        held = interruptibly(lambda stop: Owned("memory_lock", to_text(path), stop))
        try:
            yield
        finally:
            held.free()

    def contents(self) -> dict[str, Any]:
        """Returns the number of examples of each of the "labels", of reward "trials", and of "places".

        A route adds its "views" and "passes".
        """
        info = Owned("memory_info", self._handle).json()
        return {key: info[key] for key in ("labels", "trials", "places", "views", "passes") if key in info}

    def learn_labels(self, stimuli: Stimuli, labels: str | Iterable[str]) -> None:
        """Teaches one label for all the stimuli, or one for each. The order of teaching makes no difference."""
        texts = _texts(labels, "label")
        if b"" in texts:
            raise ValueError("a label must not be empty")
        call("check_labels", self._handle, (ctypes.c_char_p * len(texts))(*texts), len(texts))
        self._teach("learn_label", self._lessons(stimuli, texts, isinstance(labels, str)))

    def forget_label(self, label: str) -> None:
        """Leaves the memory exactly as if the label had never been taught."""
        call("forget_label", self._handle, *_texts(label, "label"))

    def learn_places(
        self,
        stimuli: Stimuli,
        names: str | Iterable[str] = "",
        *,
        poses: Poses | None = None,
        times: ArrayLike | None = None,
    ) -> None:
        """Stores the stimuli as the next places of the route, with one name for all or one for each.

        `poses` is a CSV, TUM or KITTI file, or for each stimulus a row of x, y and perhaps z and yaw, or a dict of
        those or of latitude and longitude. Without it, files have the poses in their names or their EXIF GPS.
        """
        for frame in self._frames(stimuli, names, poses, times):
            call("learn_frame", self._handle, frame)

    def recall(self, stimuli: Stimuli, top: int = 5) -> list[Answer]:
        """Answers each stimulus, with at most `top` labels and `top` places."""
        return [read_answer(Owned("recall", self._handle, code, to_int32(top))) for code in self._codes(stimuli)]

    def walk(self, frames: int, *, confidence: float = 0.9, exact: bool = False) -> Walk:
        """Starts a walk, which weighs about its last `frames` frames together.

        `confidence` is the least that makes a place known. `exact` compares a frame with every place even in a map of
        over 65,536, where an index otherwise draws up a shortlist.
        """
        return Walk(self, Owned("walk_new_with", self._handle, _walk_options(frames, confidence, exact)))

    def mapper(
        self,
        path: StrPath | None = None,
        *,
        frames: int = 10,
        confidence: float = 0.9,
        exact: bool = False,
        recent: int = 10,
    ) -> Mapper:
        """Starts to extend the places and find loops, which the `recent` latest different views cannot close.

        With a `path`, that file is locked, and the memory is saved there every second. If it exists, the memory must
        have been loaded from it or saved to it. The other options are those of `walk`.
        """
        options = _walk_options(frames, confidence, exact, recent=recent)
        return Mapper(self, Owned("mapper_new", self._handle, to_text(path or ""), options))

    def _frames(
        self,
        stimuli: Stimuli,
        names: str | Iterable[str] | None = None,
        poses: Poses | None = None,
        times: ArrayLike | None = None,
        odometry: Poses | None = None,
    ) -> list[c.Frame]:
        """Files are encoded last, so that a fault in the rest costs no time."""
        frames, codes = of_files(self.model, stimuli), None
        if frames is None:
            codes = self._codes(stimuli)
            frames = [c.Frame() for _ in codes]
        if names is not None and not isinstance(names, str):
            for frame, name in each(_texts(names, "name"), frames, "names"):
                frame.name = name
        if times is not None:
            set_times(frames, times)
        for key, given in (("odometry", odometry), ("pose", poses)):
            if given is not None:
                for frame, pose in zip(frames, find_poses(frames, given), strict=True):
                    setattr(frame, key, pose)
        for frame, code in each(self._codes(stimuli) if codes is None else codes, frames, "codes"):
            frame.code = ctypes.pointer(code)
            if isinstance(names, str):  # One name for all would find no pose, so it comes after them.
                frame.name = to_text(names)
        return frames

    def _codes(self, stimuli: Any) -> list[c.Code]:
        dense = isinstance(stimuli, np.ndarray) and stimuli.dtype.kind == "f" and stimuli.ndim <= 2
        if dense or hasattr(stimuli, "tocsr"):
            return list(from_matrix(stimuli))
        return to_rows(self.model._encode(Batch.of_images(stimuli, self.model.options)))

    def _lessons(self, stimuli: Stimuli, values: list[Any], for_all: bool) -> list[tuple[c.Code, Any]]:
        codes = self._codes(stimuli)
        if not for_all and len(values) != len(codes):
            raise ValueError(f"there are {len(codes)} stimuli, but {len(values)} labels, rewards or names")
        return list(zip(codes, values * len(codes) if for_all else values, strict=True))

    def _teach(self, function: str, lessons: list[tuple[c.Code, Any]]) -> None:
        for i, (code, value) in enumerate(lessons):
            if code.active:
                call(function, self._handle, code, value)
            else:
                warnings.warn(f"skipped stimulus {i}: its code has no active cell", stacklevel=3)


def _texts(texts: str | Iterable[str], kind: str) -> list[bytes]:
    listed = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
    for text in listed:
        if not isinstance(text, str | os.PathLike):
            raise TypeError(f"a {kind} must be a str, not {type(text).__name__}")
    return [to_text(text) for text in listed]


def _walk_options(frames: int, confidence: float, exact: bool, **counts: int) -> bytes:
    """Refuses a zero, which the engine takes for the default."""
    options = {key: int(to_int32(count)) for key, count in {"frames": frames, **counts}.items()}
    for key, value in {**options, "confidence": confidence}.items():
        if not value > 0:
            raise ValueError(f"{key} must be above 0, not {value}")
    return json.dumps({**options, "confidence": float(confidence), "exact": bool(exact)}).encode()
