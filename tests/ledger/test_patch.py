import json
import random

from hypothesis import given
from hypothesis import strategies as st

from memtui.ledger.patch import Patch

CONTENTS = st.none() | st.binary(max_size=60)


def holds_both_ways(before, after):
    patch = Patch(*json.loads(json.dumps(Patch.between("part", before, after))))
    assert patch.applied_to(before) == after
    assert patch.reversed().applied_to(after) == before
    return patch


@given(CONTENTS, CONTENTS)
def test_a_patch_is_exact_in_both_directions(before, after):
    holds_both_ways(before, after)


@given(st.lists(st.tuples(st.integers(0, 200_000), st.integers(0, 50), st.binary(max_size=50)), max_size=5))
def test_scattered_changes_to_a_large_file_make_a_small_patch(cuts):
    before = random.Random(1).randbytes(200_000)
    after = bytearray(before)
    for start, length, replacement in cuts:
        after[start : start + length] = replacement
    patch = holds_both_ways(before, bytes(after))
    assert sum(len(old) for _, old, _ in patch.hunks) < 25_000
