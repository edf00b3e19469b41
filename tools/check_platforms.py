"""python -m tools.check_platforms: memtui resolves to wheels alone on each system, locked and unlocked."""

import os
import subprocess
import sys
import tomllib
from typing import NamedTuple

from packaging.requirements import Requirement

from tests.support.environment import REPOSITORY

ARM_MAC, INTEL_MAC = "aarch64-apple-darwin", "x86_64-apple-darwin"
MUSL = "x86_64-unknown-linux-musl"


class System(NamedTuple):
    target: str
    """As uv's --python-platform takes it."""
    python: str
    has_model: bool
    macos: int = 0

    @property
    def markers(self):
        machine = self.target.partition("-")[0]
        return {
            "python_version": self.python,
            "python_full_version": f"{self.python}.0",
            "sys_platform": "darwin" if self.macos else "linux",
            "platform_system": "Darwin" if self.macos else "Linux",
            "platform_machine": "arm64" if self.target == ARM_MAC else machine,
            "platform_release": f"{self.macos + 9}.6.0" if self.macos else "6.8.0-45-generic",
        }


# One on each side of every limit in docs/install.md.
SYSTEMS = (
    System("aarch64-manylinux_2_28", "3.14", True),
    System("x86_64-manylinux_2_28", "3.15", False),
    System(MUSL, "3.12", False),
    System(ARM_MAC, "3.14", True, macos=14),
    System(ARM_MAC, "3.15", False, macos=15),
    System(ARM_MAC, "3.13", True, macos=13),
    System(ARM_MAC, "3.14", False, macos=13),
    System(ARM_MAC, "3.13", False, macos=12),
    System(ARM_MAC, "3.11", True, macos=11),
    System(INTEL_MAC, "3.13", True, macos=13),
    System(INTEL_MAC, "3.14", False, macos=15),
    System(INTEL_MAC, "3.12", True, macos=11),
)


def locked():
    words = ["uv", "export", "--frozen", "--no-hashes", "--no-emit-project", "--no-header", "--no-annotate"]
    return subprocess.check_output(words, cwd=REPOSITORY, text=True).splitlines()


def fault(system, lines, *flags):
    """Markers are evaluated here, because uv gives another system no kernel release."""
    wanted = []
    for requirement in map(Requirement, lines):
        if not requirement.marker or requirement.marker.evaluate(system.markers):
            requirement.marker = None
            wanted.append(requirement)
    # No marker tells musl from glibc, so there the manual has the runtime left out by hand.
    left_out = ("fastembed", "onnxruntime") if system.target == MUSL else ()
    result = subprocess.run(
        [
            *("uv", "pip", "compile", "-", "--no-config", "--only-binary=:all:", "--python", sys.executable),
            *("--python-version", system.python, "--python-platform", system.target, *flags),
        ],
        input="\n".join(str(each) for each in wanted if each.name not in left_out),
        env={**os.environ, "MACOSX_DEPLOYMENT_TARGET": f"{system.macos or 14}.0"},
        capture_output=True,
        text=True,
    )
    if result.returncode:
        return result.stderr.strip()
    if ("\nonnxruntime==" in result.stdout) != system.has_model:
        return f"the model's runtime should {'' if system.has_model else 'not '}be installed"
    return None


def main():
    declared = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
    lock, failed = locked(), False
    for system in SYSTEMS:
        faults = {"uv run": fault(system, lock, "--no-deps"), "plain install": fault(system, declared)}
        for way, found in faults.items():
            if found:
                print(f"{system}, {way}: {found}")
                failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main())
