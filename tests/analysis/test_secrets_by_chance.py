from memtui.analysis.secrets import find_secrets


def test_a_key_that_happens_to_read_like_words_is_still_a_key():
    key = "sk_" + "live_" + "mq4giyzsmn" + "sweolcgizwgzjw"
    (found,) = find_secrets(f"Refunds work with {key} for now.")
    assert (found.start, found.end) == (18, 18 + len(key))
