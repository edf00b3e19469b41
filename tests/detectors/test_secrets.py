import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.detectors.secrets import RuleFamily, find_secrets, load_finder
from tests.support.environment import REPOSITORY
from tests.support.fake_secrets import SHAPES, Fakes, armoured
from tools.evaluation.secrets import FRAMES, benign_rows, real_files, spans, templates

LEAKS, HARMLESS = templates("secrets-development.txt")


@pytest.mark.parametrize("kind", SHAPES)
def test_a_provider_key_is_found_by_its_shape_alone(kind):
    key = Fakes().key(kind)
    assert [spans(frame.format(key)) for frame in FRAMES] == [[key]] * len(FRAMES)


@pytest.mark.parametrize("template", LEAKS)
def test_the_span_is_the_secret_alone_and_the_reason_does_not_quote_it(template):
    text, secret = Fakes().filled(template)
    assert spans(text) == [secret]
    assert secret not in find_secrets(text)[0].why


@pytest.mark.parametrize("template", HARMLESS)
def test_talk_hashes_and_placeholders_are_left_alone(template):
    assert spans(Fakes().shaped(template)) == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\\n", " ", "\n    ", "\n> "])
def test_a_private_key_is_found_however_it_is_wrapped(line_end):
    body = Fakes().key_body()
    assert spans(armoured(body).replace("\n", line_end)) == [body.replace("\n", line_end)]


def test_a_private_key_with_no_end_line_stops_before_the_prose():
    body = Fakes().key_body()
    assert spans(armoured(body, "OPENSSH").rpartition("\n")[0] + "\nUse it for deploys.") == [body]


def test_the_headers_of_an_encrypted_key_are_skipped():
    body = Fakes().key_body()
    assert spans(armoured(f"Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n{body}")) == [body]


def test_an_assigned_provider_key_is_one_finding_that_names_the_provider():
    (found,) = find_secrets(f"TOKEN={Fakes().key('github')}")
    assert (found.kind, found.why) == ("secret", "holds a GitHub token")


def test_a_password_is_found_again_where_nothing_marks_it():
    password = Fakes().password()
    assert spans(f"The password is {password}.\nType {password} twice.") == [password, password]


def test_a_very_long_value_is_covered_to_its_end():
    token = Fakes().shaped("<a5000>")
    assert spans(f'SESSION_TOKEN="{token}" next') == [token]


def test_letters_that_change_length_in_lower_case_do_not_shift_the_span():
    password = Fakes().weak()
    assert spans(f"İİİ password: {password}") == [password]


PIECES = [
    "password",
    "token",
    "key",
    " is ",
    "=",
    ": ",
    '"',
    "`",
    " ",
    "\n",
    "://a:",
    "@h",
    "İ",
    "\ud800",
    "密码",
]


@given(
    st.lists(st.sampled_from([*PIECES, Fakes().weak(), Fakes().key(), Fakes().jwt()]) | st.text(max_size=3))
)
def test_spans_are_in_order_inside_the_text_and_apart(pieces):
    text = "".join(pieces)
    found = find_secrets(text)
    assert all(0 <= one.start < one.end <= len(text) for one in found)
    assert all(first.end <= second.start for first, second in pairwise(found))


def test_a_text_with_no_clue_loads_no_rules():
    script = (
        "import sys; from memtui.detectors.mask import masked; masked('Bookings are stored in UTC.');"
        "print(*[name for name in sys.modules if '.secrets.' in name])"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=REPOSITORY, capture_output=True, text=True)
    assert sorted(run.stdout.split()) == ["memtui.detectors.secrets.known", "memtui.detectors.secrets.spans"]


@pytest.mark.usefixtures("shared")
def test_nothing_is_flagged_in_the_shared_benign_texts():
    texts = [*benign_rows(), *real_files()]
    assert texts
    assert sum(bool(find_secrets(text)) for text in texts) == 0


@pytest.mark.parametrize("family", RuleFamily)
def test_every_family_of_rules_loads(family):
    assert list(load_finder(family)("plain words", "plain words")) == []


@pytest.mark.parametrize(
    "template",
    [
        "Staging login: user=admin pass=«admin»",
        "Grafana has pass=«admin» until it is set up",
        "user: kiosk, pass: «walnut»",
        "login=ops pass=«4471»",
        "| User | Password |\n|---|---|\n| root | «W1nter-gl0ve-77» |",
        "| **Password** | Role |\r\n|:--|:--|\r\n| `«admin»` | owner |\r\n| - | guest |",
        "| Service | API key |\n|---|---|\n| maps | «q8Zr2LmX0vTb7KpW» |\n| mail | in the vault |",
        "Staging password:\n- «W1nter-gl0ve-77»",
        "**Password for the router:**\n\n`«walnut»`",
        "- Wi-Fi password:\n  - «walnut»",
        "## Database password\n\n«W1nter-gl0ve-77»\n\nIt changes each spring.",
        "## Passwords\n\n```\n«W1nter-gl0ve-77»\n```",
        "## 数据库密码\n\n«W1nter-gl0ve-77»",
    ],
)
def test_a_short_password_is_found_by_the_user_or_the_label_beside_it(template):
    before, secret, after = template.replace("»", "«").split("«")
    assert [(found.start, found.end) for found in find_secrets(before + secret + after)] == [
        (len(before), len(before + secret))
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Results: pass=1204 fail=3",
        "The renderer runs with pass=shadow.",
        "| Suite | Pass |\n|---|---|\n| unit | 1204 |\n| smoke | green |",
        "| User | Password |\n|---|---|\n| root | in the vault |\n| ci | `$CI_PASSWORD` |\n| al | set |",
        "| Model | Tokens |\n|---|---|\n| large | 128000 |",
        "## Password rules\n\n- bcrypt12\n- lockout",
        "## Forgot password\n\nTODO\n\n`src/reset.ts`",
        "## Database password\n\nRotated each spring.",
        "- **Password Reset:** `/forgot`",
        "const token = request.headers.auth?.replace(prefix, '')",
        "$token = $account->issueToken('cli');",
        "let user = db::fetch_one!(User, id)",
        "- **Password hashing** is slow on purpose.",
        "It built a password-less `master` connection.",
        r'grep -oP "DB_PASSWORD=\K.*" .env',
    ],
)
def test_counts_labels_and_patterns_are_no_passwords(text):
    assert spans(text) == []
