from string import ascii_lowercase

import pytest

from memtui.detectors.secrets import find_secrets
from tools.evaluation.secrets import spans


def test_a_key_that_happens_to_read_like_words_is_still_a_key():
    key = "sk_" + "live_" + "mq4giyzsmn" + "sweolcgizwgzjw"
    (found,) = find_secrets(f"Refunds work with {key} for now.")
    assert (found.start, found.end) == (18, 18 + len(key))


@pytest.mark.parametrize("prefix", ["ghp" + "_", "sk" + "-", "sk-" + "ant-api03-", "hf" + "_", "glpat" + "-"])
@pytest.mark.parametrize("body", ["a1B2" * 9, ascii_lowercase * 2, "qhzvuemrktoa" * 3, "A" * 36])
def test_a_key_with_the_right_prefix_and_length_counts_however_dull_its_body(prefix, body):
    assert spans(f"Deploys use {prefix}{body}.") == [prefix + body]


@pytest.mark.parametrize("body", ["x" * 36, "X" * 36, "0" * 36, "YourTokenGoesHere" * 2, "EXAMPLE1" * 4])
def test_a_plain_placeholder_after_a_prefix_does_not(body):
    assert spans(f"Deploys use ghp_{body}.") == []
