import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.disk import limits
from memtui.disk.files import Decoded
from memtui.errors import Unreadable
from memtui.stores import jsondoc

VALUES = st.recursive(
    st.none() | st.integers() | st.text('a,]"\\é\n'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["k", "items"]), inner),
    max_leaves=5,
)


@st.composite
def edited_lists(draw):
    items = draw(st.lists(VALUES, max_size=5))
    index = st.integers(0, len(items) - 1) if items else st.nothing()
    replace = draw(st.dictionaries(index, VALUES)) if items else {}
    remove = draw(st.lists(index)) if items else []
    insert = draw(st.lists(st.tuples(st.integers(0, len(items)), VALUES), max_size=3))
    result = []
    for place in range(len(items) + 1):
        result += [value for before, value in insert if before == place]
        if place < len(items) and place not in remove:
            result.append(replace.get(place, items[place]))
    return items, (replace, remove, insert), result


@given(edited_lists(), st.sampled_from([2, 4, "\t", None]), st.sampled_from(["\n", "\r\n"]))
def test_an_edited_file_is_what_its_owner_would_have_written(edit, indent, newline):
    items, changes, result = edit

    def saved(values):
        return jsondoc.dump({"a": {"items": [1]}, "items": values, "z": "é"}, indent).replace("\n", newline)

    assert jsondoc.edit_array(Decoded(saved(items)), "items", *changes) == saved(result)


@given(edited_lists())
def test_a_document_that_is_the_array(edit):
    items, changes, result = edit
    edited = jsondoc.edit_array(Decoded(jsondoc.dump(items) + "\n"), None, *changes)
    assert edited == jsondoc.dump(result) + "\n"


def test_untouched_items_keep_their_spelling():
    text = '{"items": [ 1.50 ,\t"\\u00e9" , {"b":1,  "a":2} ] }'
    assert jsondoc.edit_array(Decoded(text), "items", remove=[1]) == '{"items": [ 1.50 , {"b":1,  "a":2} ] }'


def test_of_a_repeated_key_the_last_is_edited():
    edited = jsondoc.edit_array(Decoded('{"items":[1],"it\\u0065ms":[2]}'), "items", {0: 3})
    assert edited == '{"items":[1],"it\\u0065ms":[3]}'


def test_a_lone_surrogate_stays_an_escape():
    assert jsondoc.dump("é\ud83d") == '"é\\ud83d"'
    assert jsondoc.dump("é", ascii_only=True) == '"\\u00e9"'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"a": 1,\n}', "notes.json, line 12: not valid JSON"),
        (" ", "the file is empty"),
        ("[" * 100_000, "nested deeper"),
        ("9" * 5000, "number too long"),
    ],
    ids=["comma", "empty", "deep", "number"],
)
def test_bad_json_is_explained(text, message):
    with pytest.raises(Unreadable, match=message):
        jsondoc.load("notes.json", text, first_line=10)


@pytest.mark.parametrize(
    ("limit", "text"), [("JSON_CONTAINERS", "[[],[],[],[]]"), ("JSON_VALUES", "[1,1,1,1,1]")]
)
def test_too_many_values_are_refused(monkeypatch, limit, text):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(Unreadable, match="limit of 3"):
        jsondoc.load("notes.json", text)


def test_nesting_is_allowed_up_to_the_limit():
    deepest = json.loads("[" * limits.NESTING + "]" * limits.NESTING)
    jsondoc.check_nesting("notes.json", deepest)
    with pytest.raises(Unreadable, match="nested deeper"):
        jsondoc.check_nesting("notes.json", {"one more": deepest})
