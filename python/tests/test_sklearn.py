import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

import kenyon
from kenyon.sklearn import KenyonEncoder


def test_a_pipeline_is_searched_and_pickled(fixtures, examples):
    names, classes = kenyon.list_images(examples / "flowers")
    pipeline = make_pipeline(
        KenyonEncoder(fixtures / "ann.safetensors", size=24), Normalizer(), LogisticRegression(C=20)
    )
    blind = ("asot", "aiot", "lot")
    search = GridSearchCV(pipeline, {"kenyonencoder__silence": [blind, ()]}, cv=2, error_score="raise").fit(
        names, classes
    )
    without, intact = search.cv_results_["mean_test_score"]
    assert without == 0.25
    assert intact > 0.5
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(names), search.predict(names))


def test_the_transformer_gives_the_models_codes(fixtures, examples, pixels):
    options = {"size": 16, "scan": 2, "patch": 10, "seed": 3}
    encoder = KenyonEncoder(fixtures / "ann.safetensors", sparse=False, **options)
    with pytest.raises(NotFittedError):
        encoder.transform(pixels)
    want = kenyon.open(fixtures / "ann.safetensors", **options).encode(pixels)
    assert_array_equal(encoder.fit_transform(pixels), want, strict=True)
    assert encoder.get_feature_names_out()[-1] == "kc1023"
    column = np.array(kenyon.list_images(examples / "flowers" / "daisy").names, object)[:, None]
    assert encoder.transform(column).shape == (8, 1024)
    with pytest.raises(ValueError, match="not a folder"):
        encoder.transform([examples / "flowers"])
