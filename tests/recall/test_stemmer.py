import re

import pytest

from memtui.recall.stemmer import stem_in_python
from tests.support.environment import REPOSITORY


def test_both_stemmers_agree_on_every_word_of_the_manual():
    compiled = pytest.importorskip("py_rust_stemmers").SnowballStemmer("english").stem_word
    manual = " ".join(page.read_text() for page in (REPOSITORY / "docs").rglob("*.md"))
    words = sorted(set(re.findall(r"[^\W_]+", manual.casefold())))
    assert len(words) > 1000
    assert list(map(stem_in_python, words)) == list(map(compiled, words))
