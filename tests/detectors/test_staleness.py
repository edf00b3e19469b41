import subprocess
from datetime import datetime
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.detectors.staleness import Checkout, list_files, stale_advice
from memtui.ledger.git import run_git

WRITTEN = datetime(2025, 2, 10, 12).timestamp()
NOW = datetime(2025, 6, 15, 12).timestamp()


LONG = "The rest of this note is about other things, at some length. " * 6


def checkout_of(project):
    return Checkout(project, partial(run_git, str(project)))


def touch(project, *names):
    for name in names:
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(f"The contents of {name}\n" * 3)


def git(project, *words):
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    subprocess.run(["git", *identity, *words], cwd=project, check=True, capture_output=True)


def commit(project):
    git(project, "add", "--all")
    git(project, "commit", "--allow-empty", "--message=Change")


@pytest.fixture
def repository(project):
    touch(
        project, "src/app.py", "services/api/routes/orders.ts", "tools/seed_db.py", "config/app.yml.example"
    )
    (project / ".gitignore").write_text("\ufeff/reports/\r\n*.secret.json\r\n")
    return project


def marked(text, checkout=None, written=WRITTEN, now=NOW):
    return [text[note.start : note.end] for note in stale_advice(text, written, now, checkout)]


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
    (note,) = stale_advice(text, WRITTEN, NOW, checkout_of(repository))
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
        "Each sprint has src/sprint-N.py, and `src/app.main` starts it",
        "## Removed in the rewrite\n\n- `src/old_api.py`: the first API",
        "Files to create:\n- `src/cart.py`\n- `src/coupons.py`",
        "We have deleted the first API, which lived in\n`src/old_api.py`.",
        "`src/old_api.py` 已删除",
        "~~Start from src/old_api.py~~",
        "Read `.agent/notes.md` first",
        "The order routes are in api/orders.ts",
        f"The parser is in `lexer/tokens.rs`, and `src/db.rs` stores them. See load_fixtures.py. {LONG}",
        f"Work on branch `feat/cart`. The totals are in `src/cart.py`. {LONG}",
    ],
)
def test_other_names_are_not_lost_files(repository, text):
    assert marked(text, checkout_of(repository)) == []


@pytest.mark.parametrize(
    ("name", "present", "moved_to"),
    [
        ("src/tax_rates.py", ["src/billing/tax_rates.py"], "src/billing/tax_rates.py"),
        ("routes/refunds.jsx", ["services/api/routes/refunds.tsx"], "services/api/routes/refunds.tsx"),
        ("src/tax_rates.py", ["a/tax_rates.py", "b/tax_rates.py"], ""),
        ("src/tax_rates.py", ["tests/fakes/tax_rates.py"], ""),
        ("src/tax_rates.py", ["reports/tax_rates.py"], ""),
        ("src/tax_rates.py", ["src/tax_rates/eu.py", "tools/tax_rates.py"], ""),
        ("src/utils.py", ["tools/utils.py"], ""),
        ("circuits/ring.sp", ["circuits/mesh.sp"], ""),
    ],
)
def test_a_new_place_is_named_only_where_one_file_can_be_meant(repository, name, present, moved_to):
    touch(repository, *present)
    (advice,) = stale_advice(f"{LONG}\n\nThe rates: `{name}`", WRITTEN, NOW, checkout_of(repository))
    assert (advice.kind, advice.moved_to) == ("missing-file", moved_to)


def test_git_says_what_was_deleted_and_follows_renames(repository):
    touch(repository, "lib/billing.py", "lib/ledger.py")
    git(repository, "init")
    commit(repository)
    git(repository, "mv", "lib/billing.py", "src/invoices.py")
    git(repository, "rm", "lib/ledger.py")
    commit(repository)
    git(repository, "mv", "src/invoices.py", "tools/charges.py")
    commit(repository)
    text = f"{LONG} Totals: lib/billing.py, lib/ledger.py and lib/never_here.py."
    found = stale_advice(text, WRITTEN, NOW, checkout_of(repository))
    assert {text[each.start : each.end]: each.moved_to for each in found} == {
        "lib/billing.py": "tools/charges.py",
        "lib/ledger.py": "",
    }


def test_a_nested_ignore_file_counts_only_for_its_folder(repository):
    (repository / "src/.gitignore").write_text("local_*.py\n")
    text = "See src/local_keys.py and tools/local_keys.py"
    assert marked(text, checkout_of(repository)) == ["tools/local_keys.py"]


def test_a_branch_is_gone_only_if_git_knew_it(repository):
    git(repository, "init", "--initial-branch=main")
    commit(repository)
    for branch in ("feat/cart", "feat/alive", "feat/pushed", "test"):
        git(repository, "switch", "--create", branch)
        git(repository, "switch", "main")
    git(repository, "update-ref", "refs/remotes/origin/feat/pushed", "HEAD")
    git(repository, "branch", "--delete", "feat/cart", "feat/pushed", "test")
    checkout = checkout_of(repository)
    text = "Go on in branch `feat/cart`, feat/alive, feat/pushed, feat/unknown, main or a test branch."
    assert marked(text, checkout) == ["feat/cart"]
    assert marked("The branch `feat/cart` is merged.", checkout) == []


def test_nothing_outside_the_project_decides(repository, home):
    (home / "outside").mkdir()
    (home / "outside" / "only_outside.py").touch()
    (home / "outside" / "rules").write_text("*.py\n")
    (repository / "linked").symlink_to(home / "outside")
    (repository / ".gitignore").unlink()
    (repository / ".gitignore").symlink_to(home / "outside" / "rules")
    is_gone = checkout_of(repository).files.absence_of
    assert is_gone("only_outside.py")
    assert not any(
        map(is_gone, ["linked/absent.py", "../outside/absent.py", str(home / "absent.py"), "a\0.py"])
    )


def test_a_project_that_cannot_be_listed_whole_lacks_nothing(repository, monkeypatch):
    assert not checkout_of(repository / "absent").files.absence_of("src/billing.py")
    monkeypatch.setattr(list_files, "_MOST_FILES", 3)
    assert not checkout_of(repository).files.absence_of("src/billing.py")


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
    (note,) = stale_advice(text, WRITTEN, NOW, None)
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
        "Rows come in by the May-16 importer",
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
def test_any_text_and_any_date_give_spans_inside_the_text(repository, pieces, written):
    text = "".join(pieces)
    assert all(
        0 <= note.start < note.end <= len(text)
        for note in stale_advice(text, written, NOW, checkout_of(repository))
    )
