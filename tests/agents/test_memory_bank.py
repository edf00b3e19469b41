import pytest

from memtui.formats.instruction_files import dated_lines
from tests.agents.test_agent_files import found, opened, write
from tests.formats.examples.instruction_files import LOG
from tests.support.commands import done, entry_with
from tests.support.stores import load, serve


def states():
    return [(entry["state"], entry["text"][22:]) for entry in done("report")["entries"]]


@pytest.mark.parametrize(
    ("folder", "reader"),
    [("Memory-Bank", "cline"), (".kilocode/rules/memory-bank", "kilo"), (".kilo/rules/memory-bank", "kilo")],
)
def test_a_bank_is_found_in_any_letter_case_with_its_reader(project, folder, reader):
    paths = [write(project / folder / name) for name in ("Context.md", "ui/grid.md")]
    assert list(found(project)) == paths
    for flags in ((), ("--store", folder), ("--store", paths[1])):
        assert {tuple(store["read_by"]) for store in done("stores", *flags)["stores"]} == {(reader,)}
    assert "only if a rule" in serve(opened(paths[1])).inexact


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (LOG, [3, 4, 6, 8, 12, 13]),
        ("2026-03-02 09:30 - One.\r\n2026-03-02 09:31 - Two.\r\n", [1, 2]),
        ("[2026-03-02 09:30:00] - One.\n[2026-03-02 09:31:00] - Two.\n".replace(" ", "\xa0"), [1, 2]),
        ("```\n[2026-03-02 09:30:00] - One.\n[2026-03-02 09:31:00] - Two.\n```\n", [1]),
        ("- Seen in the log.\n  [2026-03-02 09:30:00] - One.\n", [1]),
        ("Never repeat:\n[2026-03-02 09:30:00] - One.\n[2026-03-02 09:31:00] - Two.\n", [1]),
    ],
)
def test_a_dated_line_starts_an_entry_unless_it_belongs_to_another(project, text, lines):
    path = write(project / "memory-bank/progress.md", text)
    assert [entry.line for entry in load(opened(path)).entries] == lines


def test_an_appended_line_is_the_only_change_and_a_revert_takes_only_that(project):
    path = write(project / "memory-bank/decisionLog.md", LOG)
    done("approve", "--all")
    path.write_text(f"{LOG}[2026-03-11 07:00:00] - Plums are dropped.\n")
    assert [each for each in states() if each[0] != "reviewed"] == [("new", "- Plums are dropped.")]
    done("revert", entry_with("Plums")["id"])
    assert path.read_text() == LOG


def test_lines_that_were_approved_and_pinned_as_one_entry_stay_so(project, monkeypatch):
    path = write(project / "memory-bank/decisionLog.md", LOG)
    with monkeypatch.context() as earlier:
        earlier.setattr(dated_lines, "has_dated_lines", lambda text: False)
        done("approve", "--all")
        done("pin", entry_with("Pears")["id"])
        assert len(states()) == 3
    lost = "[2026-03-02 09:30:00] - Pears go to the north depot.\n"
    path.write_text(LOG.replace(lost, "").replace("two degrees", "nine degrees"))
    assert sorted(each for each in states() if each[0] != "reviewed") == [
        ("changed", "- The cold store is kept at nine degrees."),
        ("removed", "- Pears go to the north depot."),
    ]
    assert entry_with("Crates")["pinned"] and not entry_with("Ines")["pinned"]
    done("revert", entry_with("Pears")["id"], entry_with("cold store")["id"])
    assert path.read_text() == LOG
