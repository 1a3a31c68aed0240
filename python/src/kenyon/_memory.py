"""Learns labels, rewards and places from codes."""

import contextlib
import ctypes
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from . import _header as c
from ._conditioning import Conditioning
from ._library import Owned, StrPath, call, interruptibly, to_int32, to_text
from ._maps import Maps
from ._model import Model
from ._places import Answer, Places, read_answer, warning_of_a_new_version
from ._route import Routes
from ._stimuli import Stimuli, codes_of, lessons_of, to_texts


class Memory(Conditioning, Maps, Places, Routes):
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
        spread: float | None = None,
        rule: str | None = None,
        recovery: float = 0.25,
    ) -> None:
        """Makes an empty memory, which learns rewards by the `Rule` of these settings, whose kind is `rule`.

        The default is the delta rule with a spread of 0.5, or for scans and the paper's models, the
        sparing rule with 0.05.
        """
        if not isinstance(model, Model):
            raise TypeError(f"a memory needs a model from kenyon.open, not {model!r}")
        self.model = model
        self._handle = Owned("memory_new", model._handle)
        self.set_rule(
            learning_rate=learning_rate,
            punishment_rate=punishment_rate,
            forgetting=forgetting,
            spread=self.rule.spread if spread is None else spread,
            kind=rule or self.rule.kind,
            recovery=recovery,
        )

    def copy(self, model: Model | None = None) -> "Memory":
        """Returns a memory that knows the same, and learns apart. Give a lesioned `model` to see through that.

        The copy keeps that model's lesions when it is saved.
        """
        twin = type(self).__new__(type(self))
        twin.model = model or self.model
        twin._handle = Owned("memory_copy_for", self._handle, twin.model._handle)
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
        memory._use(model or Model(Owned("memory_model", memory._handle)))
        return memory

    def _use(self, model: Model) -> None:
        """Makes this the memory's model, unless its weights or options are not the memory's."""
        call("memory_check", self._handle, model._handle)
        self.model = model

    def save(self, path: StrPath) -> None:
        """Updates the file all at once: a crash or a full disk leaves the previous memory whole.

        If only places are new since it was loaded or saved, they are appended. The file records the lesions that
        `model` has now.
        """
        recorded = Owned("memory_info", self._handle).json()["options"].get("silence")
        memory = self if recorded == self.model.options.get("silence") else self.copy()
        with warning_of_a_new_version(memory._handle):
            call("memory_save", memory._handle, to_text(path))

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
        texts = to_texts(labels, "label")
        if b"" in texts:
            raise ValueError("a label must not be empty")
        call("check_labels", self._handle, (ctypes.c_char_p * len(texts))(*texts), len(texts))
        self._teach("learn_label", lessons_of(self.model, stimuli, texts, isinstance(labels, str)))

    def forget_label(self, label: str) -> None:
        """Leaves the memory exactly as if the label had never been taught."""
        call("forget_label", self._handle, *to_texts(label, "label"))

    def recall(self, stimuli: Stimuli, top: int = 5) -> list[Answer]:
        """Answers each stimulus, with at most `top` labels and `top` places."""
        return [
            read_answer(Owned("recall", self._handle, code, to_int32(top))) for code in codes_of(self.model, stimuli)
        ]

    def _teach(self, function: str, lessons: list[tuple[c.Code, Any]]) -> None:
        for i, (code, value) in enumerate(lessons):
            if code.active:
                call(function, self._handle, code, value)
            else:
                warnings.warn(f"skipped stimulus {i}: its code has no active cell", stacklevel=3)
