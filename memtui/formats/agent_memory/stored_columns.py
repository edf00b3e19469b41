"""Decodes many stored vectors at once, straight from the file's bytes, in a third of `binascii`'s time."""

from __future__ import annotations

from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from memtui.formats.agent_memory.document import StoreFile
from memtui.formats.agent_memory.entry_spans import VECTOR_KEY
from memtui.formats.agent_memory.hash_embedder import unpack

_INVALID = 1 << 12


def _pair_table() -> NDArray[np.uint16]:
    """The twelve bits that each two base64 characters stand for."""
    codes = np.frombuffer(f"{ascii_uppercase}{ascii_lowercase}{digits}+/".encode(), np.uint8)
    table = np.full((256, 256), _INVALID, np.uint16)
    table[np.ix_(codes, codes)] = np.arange(_INVALID).reshape(64, 64).T
    return table.ravel()


_PAIRS = _pair_table()
# Base64 puts a value's first byte on top, and the stored float16 is little-endian.
_FLOATS = np.arange(2**16, dtype=">u2").view("<f2").astype(np.float32)


def stored_columns(document: StoreFile, rows: list[int]) -> NDArray[np.float32]:
    """A column for each of these items' vectors; NaN where one cannot be read."""
    dim = document.header.dim
    columns, decoded = _from_text(document.items.body, [document.items.array.ends[row] for row in rows], dim)
    for at in np.flatnonzero(~decoded).tolist():
        columns[:, at] = unpack(document.whole_record(rows[at])["embedding"], dim) or np.nan
    return columns


def _from_text(body: bytes, ends: list[int], dim: int) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Decode the items that end as the first does, with the vector, as the owner writes them."""
    closing = body[body.rfind(b'"', 0, ends[0]) : ends[0]]
    characters = -(-16 * dim // 6)
    after = b"=" * (-characters % 4) + closing
    width = len(VECTOR_KEY) + characters + len(after)
    if closing[1:].strip() != b"}" or ends[0] < width:
        return np.empty((dim, len(ends)), np.float32), np.zeros(len(ends), np.bool_)
    tails = sliding_window_view(np.frombuffer(body, np.uint8), width)[np.array(ends) - width]
    text = np.full((len(ends), characters + -characters % 8), ord("A"), np.uint8)
    text[:, :characters] = tails[:, len(VECTOR_KEY) : -len(after)]
    bits = _PAIRS.take(text.view("<u2").T)
    decoded = bits.max(axis=0) < _INVALID
    decoded &= (tails[:, : len(VECTOR_KEY)] == list(VECTOR_KEY)).all(axis=1)
    decoded &= (tails[:, -len(after) :] == list(after)).all(axis=1)
    # Four times twelve bits are three values.
    a, b, c, d = (bits[start::4] for start in range(4))
    values = np.stack((a << 4 | b >> 8, b << 8 | c >> 4, c << 12 | d), axis=1)
    return _FLOATS.take(values.reshape(-1, len(ends))[:dim]), decoded
