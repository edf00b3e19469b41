import pytest

from memtui.detectors.mask import MASK, REDACTED, masked, masked_excerpt, masked_field, redactions
from memtui.detectors.secrets import find_secrets
from memtui.ledger.erase import Replacer
from tests.support.fake_secrets import Fakes, armoured
from tools.evaluation.secrets import templates

LEAKS, _ = templates("secrets-development.txt")


@pytest.mark.parametrize("template", LEAKS)
def test_masking_and_redacting_change_the_secret_alone_and_leave_nothing_to_flag(template):
    text, secret = Fakes().filled(template)
    shown, clean = masked(text), Replacer(redactions([text]))(text)
    assert shown == text.replace(secret, MASK * len(secret))
    assert clean == text.replace(secret, REDACTED)
    assert find_secrets(shown) == find_secrets(clean) == []


def test_a_masked_private_key_keeps_its_lines():
    body = Fakes().key_body()
    assert masked(armoured(body)) == armoured("\n".join(MASK * len(line) for line in body.split("\n")))


def test_a_field_is_masked_by_its_name():
    value = Fakes().weak()
    assert masked_field("db_password", value) == MASK * len(value)
    assert masked_field("branch", value) == value


@pytest.mark.parametrize(("start", "end"), [(0, 32), (0, 12), (0, 4), (9, 32), (27, 32), (5, 20)])
def test_what_a_cut_leaves_of_a_secret_is_masked(start, end):
    token = Fakes().shaped("<a32>")
    shown = masked_excerpt(f"1. …{token[start:end]}… (cut)", [f"The API token is {token}"])
    assert shown == f"1. …{MASK * (end - start)}… (cut)"


def test_a_short_password_is_masked_in_an_excerpt_as_a_word_only():
    assert masked_excerpt("otter, otters, spotter", ["The password is otter."]) == "•••••, otters, spotter"


def test_a_password_that_is_a_word_stays_in_other_memories():
    replacements = redactions(["DB_PASSWORD=postgres"])
    assert Replacer(replacements)("We run postgres 16.") == "We run postgres 16."


def test_no_replacement_brings_back_the_secret_beside_it():
    text = "pw: otter\nmaple1 is the admin password; pw: comet"
    assert (
        Replacer(redactions([text]))(text)
        == f"pw: {REDACTED}\n{REDACTED} is the admin password; pw: {REDACTED}"
    )


def test_thousands_of_secrets_in_one_text_are_all_masked():
    fakes = Fakes()
    text = " ".join(fakes.key() for _ in range(3000))
    assert set(masked(text)) == set(masked_excerpt(text, [text])) == {MASK, " "}
