from memtui.actions.merged_text import merged_text


def test_a_merge_does_not_say_a_rewording_twice():
    kept = "Run the schema checks with `make verify` before starting the worker."
    assert (
        merged_text([kept, "Before starting the worker, schema checks must be applied using make verify."])
        == kept
    )


def test_a_merge_keeps_a_sentence_whose_one_other_word_is_another_fact():
    texts = [
        f"Nightly backups of the orders database are {done} before upload."
        for done in ("encrypted", "compressed")
    ]
    assert sorted(merged_text(texts).replace(". ", ".\n").splitlines()) == sorted(texts)
