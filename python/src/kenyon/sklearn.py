"""Kenyon as a step of a scikit-learn pipeline."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ._codes import to_dense, to_sparse
from ._images import Batch, Images
from ._library import StrPath
from ._model import open

__all__ = ["KenyonEncoder"]


class KenyonEncoder(TransformerMixin, BaseEstimator):
    """Turns each image into its code. Fitting only opens the model, and learns nothing from the data.

    X is a list or a column of image files or PIL images, or uint8 pixels N×H×W×3. The codes are a SciPy CSR array,
    or with `sparse=False` a NumPy array. The other parameters are those of `kenyon.open`.

    Attributes:
        model_: The `kenyon.Model`, after fitting.
    """

    def __init__(
        self,
        model: StrPath | None = None,
        *,
        sparse: bool = True,
        size: int | tuple[int, int] | None = None,
        channels: str | None = None,
        scan: int | None = None,
        patch: int | str | None = None,
        decay: float | None = None,
        steps: int | None = None,
        dwell: int | None = None,
        silence: str | Sequence[str] = (),
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.model, self.sparse, self.size, self.channels = model, sparse, size, channels
        self.scan, self.patch, self.decay, self.steps, self.dwell = scan, patch, decay, steps, dwell
        self.silence, self.seed, self.threads = silence, seed, threads

    def fit(self, X: Images, y: object = None) -> "KenyonEncoder":
        options = {name: value for name, value in self.get_params().items() if name not in ("model", "sparse")}
        self.model_ = open(self.model, **options)
        return self

    def transform(self, X: Images) -> Any:
        check_is_fitted(self)
        batch = Batch.of_images(X)
        codes = self.model_._encode(batch)
        if codes.count != len(batch):
            raise ValueError("each sample must be one image, and not a folder or an archive; see kenyon.list_images")
        return (to_sparse if self.sparse else to_dense)(codes, self.model_.cells)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Returns kc0, kc1 and so on, as in the command's CSV."""
        check_is_fitted(self)
        return np.array([f"kc{cell}" for cell in range(self.model_.cells)], object)
