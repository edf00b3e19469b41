"""Callers of `MemoryStore` catch these by name or by their standard base class."""

from memtui import errors


def test_the_documented_errors_keep_their_names_and_bases():
    assert issubclass(errors.Refused, errors.MemtuiError)
    assert issubclass(errors.Unreadable, ValueError)
    assert issubclass(errors.LockTimeout, TimeoutError)
