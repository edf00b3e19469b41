import numpy as np
import pytest

from memtui.embeddings.minilm import MiniLM
from memtui.errors import MemtuiError


def test_with_no_model_and_no_network_it_says_so(monkeypatch):
    monkeypatch.setattr("memtui.embeddings.model_files.find_spec", bool)
    with pytest.raises(MemtuiError, match="not downloaded yet"):
        MiniLM()


def test_any_text_gets_a_unit_vector_of_its_first_256_tokens(with_model, home, cache, capfd):
    model = MiniLM()
    full, one_short = "pear " * 254, "pear " * 253  # Two tokens mark the start and the end.
    texts = [
        full,
        full + "tractor " * 200_000,
        one_short + "tractor",
        "",
        "\ud800 pear",
        " " * 10**6 + "pear",
    ]
    vectors = model.embed(texts)
    assert vectors.shape == (6, model.dim) and vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert np.allclose(vectors[0], vectors[1], atol=1e-6)
    assert not np.allclose(vectors[0], vectors[2], atol=1e-4)
    assert np.allclose(vectors[4:], model.embed(["pear"]), atol=1e-6)
    assert model.embed([]).shape == (0, model.dim)
    assert capfd.readouterr() == ("", "")
    assert list(home.iterdir()) == [cache]
