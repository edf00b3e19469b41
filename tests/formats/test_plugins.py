"""The registry, and outside packages that add a format. Each is installed from a wheel and run for real."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pkgutil import resolve_name

import pytest

from memtui.formats.registry import BUILT_IN
from memtui.stores.base import Store
from tests.support.environment import REPOSITORY

MANUAL = (REPOSITORY / "docs/stores.md").read_text()
(FORMAT,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
NOTES = "# Kiln\n\n- Fire bisque at cone 04.\n- Glaze needs two coats.\n"


def test_every_built_in_name_is_a_store_class_named_as_its_ledger_id():
    for name in BUILT_IN:
        assert issubclass(resolve_name(name), Store)
        assert name.endswith(f":{resolve_name(name).ledger_id}")


def test_a_format_is_imported_only_where_there_is_a_sign_of_it(home, project):
    code = "import sys; from memtui.cli.main import main; main(['stores'])\n"
    code += "print([name for name in ('hermes', 'mimi') if f'memtui.formats.{name}' in sys.modules])"
    (home / ".hermes").mkdir()
    assert subprocess.check_output([sys.executable, "-c", code], cwd=project).endswith(b"['hermes']\n")


def test_start_up_does_not_import_the_package_metadata_when_there_is_no_plugin():
    code = "import sys, memtui.formats.registry as r; r.store_classes()\n"
    code += "print('importlib.metadata' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=REPOSITORY) == b"False\n"


@pytest.fixture
def install(home, project):
    """Installs a module as a plugin, and gives a function that runs memtui with it."""
    uv = shutil.which("uv") or pytest.skip("uv is not on PATH")
    (project / ".acme/notes").mkdir(parents=True)
    (project / ".acme/notes/always.md").write_text(NOTES)
    (project / "CLAUDE.md").write_text("- Wedge the clay first.\n")

    def memtui(*words):
        environment = {**os.environ, "PYTHONPATH": f"{home / 'site'}:{REPOSITORY}"}
        command = [sys.executable, "-m", "memtui", *words, "--json"]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert "Traceback" not in result.stderr
        return json.loads(result.stdout), result.stderr

    def install(source):
        wheel, info = home / "acme_memtui-1-py3-none-any.whl", "acme_memtui-1.dist-info"
        with zipfile.ZipFile(wheel, "w") as archive:
            archive.writestr("acme_memtui.py", source)
            archive.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: acme-memtui\nVersion: 1\n")
            archive.writestr(
                f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
            )
            archive.writestr(f"{info}/entry_points.txt", "[memtui.formats]\nacme = acme_memtui:AcmeNotes\n")
            archive.writestr(f"{info}/RECORD", "")
        flags = [
            "--offline",
            "--no-index",
            "--no-config",
            "--python",
            sys.executable,
            "--target",
            home / "site",
        ]
        subprocess.run([uv, "pip", "install", "--quiet", *flags, wheel], check=True)
        return memtui

    return install


def test_the_manuals_format_is_reviewed_edited_and_undone(install, project):
    memtui, folder = install(FORMAT), project / ".acme/notes"
    (folder / "later.md").write_text("- Order more feldspar.\n")

    def entries():
        return {entry["text"]: entry for entry in memtui("report")[0]["entries"]}

    glaze = entries()["Glaze needs two coats."]
    assert (glaze["store"], glaze["state"]) == (str(folder), "new")
    memtui("approve", "--all")
    (folder / "later.md").write_text("- Order more feldspar.\n- The wheel wobbles.\n")
    assert [text for text, entry in entries().items() if entry["state"] == "new"] == ["The wheel wobbles."]

    memtui("edit", glaze["id"], "--text", "Glaze needs three coats.")
    assert (folder / "always.md").read_text() == NOTES.replace("two", "three")
    memtui("undo")
    assert (folder / "always.md").read_text() == NOTES

    memtui("add", "Vent the kiln.", "--store", str(folder))
    assert (folder / "inbox.md").read_text() == "- Vent the kiln.\n"
    told = [hit["text"] for hit in memtui("boot", "--store", str(folder))[0]["hits"]]
    assert told == ["Fire bisque at cone 04.", "Glaze needs two coats."]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import not_installed", "is not used: ModuleNotFoundError: No module named 'not_installed'"),
        ("AcmeNotes = 1", "is not used: it is not a store class"),
        (FORMAT.replace("acme.Notes", "Timmy"), "is not used: another format has the ledger_id Timmy"),
        (FORMAT.replace("folder =", "place ="), "failed: AttributeError"),
    ],
    ids=["import", "no class", "taken id", "discovery"],
)
def test_a_broken_plugin_is_named_and_the_other_stores_open(install, source, message):
    answer, stderr = install(source)("stores")
    assert stderr.count(f"the format plugin acme (acme_memtui:AcmeNotes) {message}") == 1
    assert [store["format"] for store in answer["stores"]] == ["instruction-files"]


def test_a_plugin_that_fails_to_parse_makes_only_its_store_unreadable(install):
    answer, _ = install(f"{FORMAT}\n    def parse_file(self, name, data):\n        return 1 / 0\n")("stores")
    errors = {store["format"]: store["error"] for store in answer["stores"]}
    assert errors["instruction-files"] is None
    assert "the format plugin acme (acme_memtui:AcmeNotes) failed: ZeroDivisionError" in errors["acme-notes"]
