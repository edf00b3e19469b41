"""Patches as a model writes them."""

import pytest

from memtui.text.unified_patch import patched, read_patch


@pytest.mark.parametrize("gap", ["", "\n", "\n\n"])
def test_blank_lines_after_a_hunk_need_not_be_in_the_file(gap):
    text = f"--- a\n+++ a\n@@ -1 +1,2 @@\n one\n+new\n{gap}@@ -3 +4 @@\n-three\n+four\n{gap}"
    (file,) = read_patch(text.splitlines())
    assert patched(["one", "two", "three"], file.hunks) == ["one", "new", "two", "four"]
