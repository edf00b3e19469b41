from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.detectors.staleness import missing_from, project_files, stale_advice

WRITTEN = datetime(2025, 2, 10, 12).timestamp()
NOW = datetime(2025, 6, 15, 12).timestamp()


@pytest.fixture
def repository(project):
    for name in ("src/app.py", "services/api/routes/orders.ts", "tools/seed_db.py", "config/app.yml.example"):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).touch()
    (project / ".gitignore").write_text("\ufeff/reports/\r\n*.secret.json\r\n")
    return project


def marked(text, is_gone=lambda name: False, written=WRITTEN, now=NOW):
    return [text[note.start : note.end] for note in stale_advice(text, written, now, is_gone)]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Billing logic lives in src/billing.py.", "src/billing.py"),
        ("See `src/billing.py:42` and src/app.py, then src/billing.py again", "src/billing.py"),
        ("Run ./scripts/deploy.sh before a release", "./scripts/deploy.sh"),
        ("Start with load_fixtures.py", "load_fixtures.py"),
        ("Read [the guide](docs/setup.md) first", "docs/setup.md"),
        ("CI is in **.github/workflows/ci.yml**", ".github/workflows/ci.yml"),
        ("The image comes from docker/Dockerfile", "docker/Dockerfile"),
        ("Never edit src/schema.sql by hand", "src/schema.sql"),
        ("Moved src/a.py to src/b.py", "src/b.py"),
    ],
)
def test_a_note_that_names_a_lost_file_is_marked(repository, text, name):
    (note,) = stale_advice(text, WRITTEN, NOW, missing_from(repository))
    assert (note.kind, text[note.start : note.end]) == ("missing-file", name)
    assert name in note.why


@pytest.mark.parametrize(
    "text",
    [
        "See src/app.py, ./src/app.py, SRC/App.py and project/src/app.py",
        "Run seed_db.py; routes are in routes/orders.ts, imported as ./routes/orders.js",
        "Docs at https://example.com/guide/setup.md and example.com/guide/setup.md",
        "Tests match tests/**/*.py, tests/test_*.py, src/{a,b}.py and src/<name>/main.py",
        "Look at /etc/app/main.conf, ~/.config/app/main.toml, $HOME/a/b.sh, C:\\app\\run.py, ../b/a.py",
        "We use Node.js and/or `Next.js`, React/Vue.js, @scope/pkg/index.js and `llama.cpp`",
        "Call `res.json` and read docs.rs",
        "The bundle is dist/main.js, with reports/summary.html and keys/prod.secret.json",
        "Settings are in config/app.yml",
        "Do not create src/utils.py",
        "There is no src/utils.py",
        "We removed src/old_api.py last week",
        "src/old_api.py was deleted",
        "src/a.py -> src/app.py",
        "Add tests/test_refunds.py next",
        "In the infra repo, see modules/vpc/main.tf",
        "- [Testing](feedback_testing.md) and `user_role.md`, listed in `MEMORY.md`",
        "Put it at path/to/file.py",
    ],
)
def test_other_names_are_not_lost_files(repository, text):
    assert marked(text, missing_from(repository)) == []


def test_nothing_outside_the_project_decides(repository, home):
    (home / "outside").mkdir()
    (home / "outside" / "only_outside.py").touch()
    (home / "outside" / "rules").write_text("*.py\n")
    (repository / "linked").symlink_to(home / "outside")
    (repository / ".gitignore").unlink()
    (repository / ".gitignore").symlink_to(home / "outside" / "rules")
    is_gone = missing_from(repository)
    assert is_gone("only_outside.py")
    assert not any(
        map(is_gone, ["linked/absent.py", "../outside/absent.py", str(home / "absent.py"), "a\0.py"])
    )


def test_a_project_that_cannot_be_listed_whole_lacks_nothing(repository, monkeypatch):
    assert not missing_from(repository / "absent")("src/billing.py")
    monkeypatch.setattr(project_files, "_MOST_FILES", 3)
    assert not missing_from(repository)("src/billing.py")


@pytest.mark.parametrize(
    ("text", "words", "day"),
    [
        ("Merges are frozen until 2025-03-01.", "2025-03-01", "2025-03-01"),
        ("Deadline: Friday, March 7th", "March 7th", "2025-03-07"),
        ("The deadline for the audit is 3 April 2025", "3 April 2025", "2025-04-03"),
        ("Ship the importer by the end of March", "March", "2025-03-31"),
        ("The certificate expires on Jan. 5, 2025", "Jan. 5, 2025", "2025-01-05"),
        ("We must migrate before 2025-01-01", "2025-01-01", "2025-01-01"),
        ("The report is due 03/04/2025", "03/04/2025", "2025-04-03"),
        ("Use the mirror until Q1 2025", "Q1 2025", "2025-03-31"),
        ("The API was slow, so keep the cache until May 2", "May 2", "2025-05-02"),
    ],
)
def test_a_past_deadline_is_marked(text, words, day):
    (note,) = stale_advice(text, WRITTEN, NOW, lambda name: False)
    assert (note.kind, text[note.start : note.end]) == ("deadline", words)
    assert day in note.why


@pytest.mark.parametrize(
    "text",
    [
        "Frozen until 2025-06-15",
        "Frozen until December 1",
        "Frozen until June",
        "Due 01/12/2025",
        "Released on 2025-03-01",
        "Until March 2024 we used MySQL",
        "The job was broken until 2025-03-01",
        "Rows created before 2025-03-01 have no time zone",
        "Backups before 2024-03-01 lack the audit table",
        "Changes need a review by April",
        "The wait until may be long",
        "Due 2025-02-31",
        "- [x] Renew the domain by 2025-03-01",
    ],
)
def test_records_and_dates_still_ahead_are_not(text):
    assert marked(text) == []


def test_a_missing_year_comes_from_when_the_note_was_written():
    text, december = "Frozen until 5 January", datetime(2024, 12, 20).timestamp()
    assert marked(text, written=december, now=datetime(2025, 1, 4).timestamp()) == []
    assert marked(text, written=december, now=datetime(2025, 1, 7).timestamp()) == ["5 January"]
    assert marked(text, written=None) == []


PIECES = [
    "until ",
    "by ",
    "March ",
    "0",
    "31",
    "2025",
    "-",
    "/",
    ".py",
    "src",
    " ",
    "İ",
    "q1",
    "**",
    "\ud800",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.none() | st.floats())
def test_any_text_and_any_date_give_spans_inside_the_text(pieces, written):
    text = "".join(pieces)
    assert all(0 <= note.start < note.end <= len(text) for note in stale_advice(text, written, NOW, bool))
