"""Go's `encoding/gob`, for a stream that holds one struct.

Values are plain JSON values, so fields that memtui does not know can be kept and written again:
a struct is a dict of the fields present, a map is a list of pairs, and bytes are hex digits.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from memtui.disk import limits

BOOL, INT, UINT, FLOAT, BYTES, STRING, COMPLEX, INTERFACE = range(1, 9)
FIRST_DEFINED_ID = 64
MAX_TYPES = 1_000
MAX_FIELDS = 200
MAX_VALUES = 2_000_000


class GobError(ValueError):
    """Why a stream cannot be read."""


class Type(NamedTuple):
    kind: Literal["struct", "list", "map", "opaque"]
    """A list is a slice or an array. An opaque type encodes itself, as `time.Time` does."""
    fields: tuple[tuple[str, int], ...] = ()
    element: int = 0
    key: int = 0


Types = Mapping[int, Type]


class Stream(NamedTuple):
    definitions: bytes
    """The messages before the value, which are written back as found."""
    types: Types
    root: int
    value: dict[str, Any]
    rest: bytes = b""
    """Whatever follows the value. A program that decodes once never reads it."""


# A definition is itself a gob value, of these types.
_WIRE, _COMMON, _ARRAY, _SLICE, _STRUCT, _FIELDS, _MAP, _OPAQUE = range(-8, 0)
_COMPOSITE = {"array": _ARRAY, "slice": _SLICE, "struct": _STRUCT, "map": _MAP}
_SELF_ENCODING = ("gob", "binary", "text")
_WIRE_TYPES: Types = {
    _WIRE: Type(
        "struct",
        (*_COMPOSITE.items(), *((name, _OPAQUE) for name in _SELF_ENCODING)),
    ),
    _COMMON: Type("struct", (("name", STRING), ("id", INT))),
    _ARRAY: Type("struct", (("common", _COMMON), ("element", INT), ("length", INT))),
    _SLICE: Type("struct", (("common", _COMMON), ("element", INT))),
    _STRUCT: Type("struct", (("common", _COMMON), ("fields", _FIELDS))),
    _FIELDS: Type("list", element=_COMMON),
    _MAP: Type("struct", (("common", _COMMON), ("key", INT), ("element", INT))),
    _OPAQUE: Type("struct", (("common", _COMMON),)),
}


def decode(data: bytes) -> Stream:
    reader = _Reader(data)
    types: dict[int, Type] = {}
    try:
        while True:
            start = reader.at
            end = reader.size() + reader.at
            number = reader.signed()
            if number >= 0:
                break
            if -number < FIRST_DEFINED_ID or -number in types:
                raise GobError(f"type {-number} is defined twice")
            if len(types) == MAX_TYPES:
                raise GobError(f"it defines more than the limit of {MAX_TYPES:,} types")
            types[-number] = _defined(reader.message(_WIRE_TYPES, _WIRE, end))
        if number not in types or types[number].kind != "struct":
            raise GobError("its value is not a struct")
        return Stream(data[:start], types, number, reader.message(types, number, end), data[end:])
    except IndexError:
        raise GobError("it ends too soon") from None


def _defined(wire: dict[str, Any]) -> Type:
    if len(wire) != 1:
        raise GobError("a type definition is damaged")
    ((kind, details),) = wire.items()
    if kind in _SELF_ENCODING:
        return Type("opaque")
    if kind != "struct":
        return Type("map" if kind == "map" else "list", (), details.get("element", 0), details.get("key", 0))
    fields = tuple((field.get("name", ""), field.get("id", 0)) for field in details.get("fields", ()))
    if len(fields) > MAX_FIELDS:
        raise GobError(f"a struct has more than the limit of {MAX_FIELDS} fields")
    if len(dict(fields)) < len(fields):
        raise GobError("a struct has two fields of one name")
    return Type("struct", fields)


class _Reader:
    """Decodes gob values. Raises IndexError past the end of the data."""

    def __init__(self, data: bytes):
        self.data = data
        self.at = 0
        self.values_left = MAX_VALUES

    def unsigned(self) -> int:
        first = self.data[self.at]
        self.at = start = self.at + 1
        if first < 128:
            return first
        if first < 248:
            raise GobError(f"the number at byte {start - 1} is wider than 64 bits")
        self.at += 256 - first
        return int.from_bytes(self.data[start : self.at])

    def signed(self) -> int:
        number = self.unsigned()
        return ~(number >> 1) if number & 1 else number >> 1

    def real(self) -> float:
        return float(struct.unpack(">d", self.unsigned().to_bytes(8, "little"))[0])

    def size(self) -> int:
        """Read a length or count. It cannot exceed the bytes left, as each item takes at least one."""
        size = self.unsigned()
        if size > len(self.data) - self.at:
            raise IndexError
        return size

    def blob(self) -> bytes:
        size = self.size()
        self.at += size
        return self.data[self.at - size : self.at]

    def message(self, types: Types, number: int, end: int) -> Any:
        value = self.value(types, number, 0)
        if self.at != end:
            raise GobError(f"the message that ends at byte {end} has the wrong length")
        return value

    def value(self, types: Types, number: int, depth: int) -> Any:
        if number == STRING:
            return self.blob().decode("utf-8", "surrogateescape")
        defined = types.get(number)
        if defined is None:
            return self.basic(number)
        if defined.kind == "opaque":
            return self.blob().hex()
        if depth == limits.NESTING:
            raise GobError(f"it is nested deeper than the limit of {limits.NESTING} levels")
        if defined.kind == "struct":
            return self.fields(types, defined, depth + 1)
        count = self.size()
        self.spend(count * 3 if defined.kind == "map" else count)
        if defined.kind == "list":
            return [self.value(types, defined.element, depth + 1) for _ in range(count)]
        pair = (defined.key, defined.element)
        return [[self.value(types, side, depth + 1) for side in pair] for _ in range(count)]

    def fields(self, types: Types, defined: Type, depth: int) -> dict[str, Any]:
        data, fields, index = self.data, defined.fields, -1
        found: dict[str, Any] = {}
        while gap := self.unsigned():
            index += gap
            if index >= len(fields):
                raise GobError(f"the field at byte {self.at} is not in its struct")
            name, number = fields[index]
            if number == STRING and (size := data[self.at]) < 128:  # A fast path for the commonest value.
                self.at = end = self.at + 1 + size
                found[name] = data[end - size : end].decode("utf-8", "surrogateescape")
            else:
                found[name] = self.value(types, number, depth)
        self.spend(len(found))
        return found

    def basic(self, number: int) -> Any:
        if number in (BOOL, UINT):
            return self.unsigned()
        if number == INT:
            return self.signed()
        if number == FLOAT:
            return self.real()
        if number == BYTES:
            return self.blob().hex()
        if number == COMPLEX:
            return [self.real(), self.real()]
        if number == INTERFACE:
            raise GobError("it holds an interface value, which no known gortex writes")
        raise GobError(f"type {number} is used but not defined")

    def spend(self, count: int) -> None:
        self.values_left -= count
        if self.values_left < 0:
            raise GobError(f"it holds more than the limit of {MAX_VALUES:,} values")


def encode(stream: Stream, rewrite: Callable[[bytes], bytes] = bytes) -> bytes:
    """Encode a stream, applying `rewrite` to every string and byte slice."""
    message = _Writer(stream.types, rewrite).message(stream.root, stream.root, stream.value)
    return stream.definitions + message + rewrite(stream.rest)


def define(named: Mapping[int, tuple[str, Type]]) -> bytes:
    """The messages that define these structs, slices and opaque types."""
    messages = []
    for number, (name, defined) in named.items():
        fields = [{"name": field, "id": of} for field, of in defined.fields]
        details = {"common": {"name": name, "id": number}, "element": defined.element, "fields": fields}
        kind = {"struct": "struct", "list": "slice", "opaque": "gob"}[defined.kind]
        messages.append(_Writer(_WIRE_TYPES, bytes).message(-number, _WIRE, {kind: details}))
    return b"".join(messages)


def _unsigned(number: int) -> bytes:
    if number < 128:
        return bytes((number,))
    width = (number.bit_length() + 7) // 8
    return bytes((256 - width,)) + number.to_bytes(width)


def _signed(number: int) -> bytes:
    return _unsigned(~number << 1 | 1 if number < 0 else number << 1)


def _real(number: float) -> bytes:
    return _unsigned(int.from_bytes(struct.pack(">d", number), "little"))


def _blob(data: bytes) -> bytes:
    return _unsigned(len(data)) + data


class _Writer(NamedTuple):
    types: Types
    rewrite: Callable[[bytes], bytes]

    def message(self, announced: int, number: int, value: Any) -> bytes:
        return _blob(_signed(announced) + self.value(number, value))

    def value(self, number: int, value: Any) -> bytes:
        defined = self.types.get(number)
        if defined is None:
            return self.basic(number, value)
        if defined.kind == "opaque":
            return _blob(bytes.fromhex(value))
        if defined.kind == "struct":
            return self.fields(defined, value)
        if defined.kind == "list":
            items = [self.value(defined.element, item) for item in value]
        else:
            items = [self.value(defined.key, key) + self.value(defined.element, item) for key, item in value]
        return _unsigned(len(items)) + b"".join(items)

    def fields(self, defined: Type, value: dict[str, Any]) -> bytes:
        pieces: list[bytes] = []
        previous = -1
        for index, (name, number) in enumerate(defined.fields):
            if name in value:
                pieces += (_unsigned(index - previous), self.value(number, value[name]))
                previous = index
        return b"".join(pieces) + b"\0"

    def basic(self, number: int, value: Any) -> bytes:
        if number == STRING:
            return _blob(self.rewrite(value.encode("utf-8", "surrogateescape")))
        if number == BYTES:
            return _blob(self.rewrite(bytes.fromhex(value)))
        if number == INT:
            return _signed(value)
        if number == FLOAT:
            return _real(value)
        return b"".join(map(_real, value)) if number == COMPLEX else _unsigned(value)
