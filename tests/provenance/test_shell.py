import os

import pytest

from memtui.agents.transcripts.shell import shell_effects


@pytest.mark.parametrize(
    ("script", "path", "lines", "replaces_all"),
    [
        ("echo 'a; b' >> n.md", "/p/n.md", ["a; b"], False),
        ('cd sub && echo -e "a\\nb">n.md 2>/dev/null', "/p/sub/n.md", ["a", "b"], True),
        ("printf '%s\\n' '- a' \"- b\" | tee -a ../n.md", "/n.md", ["- a", "- b"], False),
        ("printf -- '- 5%% off\\n' \\\n >> n.md", "/p/n.md", ["- 5% off"], False),
        ("cat > n.md <<'E'\nit's > x.md\n# b\nE\nls", "/p/n.md", ["it's > x.md", "# b"], True),
        ("cat <<E | tee n.md\na\nE", "/p/n.md", ["a"], True),
        ('M=~/m; echo a >> "${M}/n.md"', "~/m/n.md", ["a"], False),
        ("M=/m\necho $'a\\nb' >> $M/n.md", "/m/n.md", ["a", "b"], False),
        ("rm -f n.md", "/p/n.md", [], True),
    ],
)
def test_a_write(script, path, lines, replaces_all):
    (write,) = shell_effects(script, "/p").writes
    assert (write.path, list(filter(None, write.added))) == (os.path.expanduser(path), lines)
    assert (write.replaces_all, write.is_certain) == (replaces_all, False)


@pytest.mark.parametrize(
    "script",
    [
        "echo 'a > n.md'",
        "# echo a > n.md",
        "echo a 2> n.md",
        "echo a | sort > n.md",
        "echo a; ls > n.md",
        "'a.md",
    ],
)
def test_no_write(script):
    assert shell_effects(script, "/p").writes == []


def test_reads():
    assert shell_effects("head -5 a.md m/*.md; echo b.md", "/p").reads == ["/p/a.md", "/p/m/*.md"]
