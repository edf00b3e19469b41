"""The agents' real clients, as `.ci/run` installs them, each run in this test's home with a dummy key."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.environment import DOWNLOADS

REQUIRED = bool(os.environ.get("MEMTUI_REQUIRE_PEERS"))
AGENTS = ("claude-code", "codex", "gemini")
CONFINED = ("unshare", "-rn", "--pid", "--fork", "--mount-proc", "--kill-child")
"""No network but loopback, and no process that outlives the test."""
_MODULES = DOWNLOADS / "clients/node_modules"
_CODEX_PROVIDER = (
    'model_providers.mock={name="mock",base_url="{url}/v1",wire_api="responses",env_key="MOCK_KEY"}'
)
_OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": "{url}/v1", "apiKey": "dummy"},
    "models": {"m": {}},
}
_OPENCODE_SETTINGS = {"model": "mock/m", "provider": {"mock": _OPENCODE_PROVIDER}, "snapshot": False}
_QUICK_START = {
    "GEMINI_CLI_NO_RELAUNCH": "true", "OPENCODE_DB": ":memory:", "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
    "BUN_JSC_useFTLJIT": "0", "BUN_JSC_useDFGJIT": "0", "BUN_JSC_numberOfGCMarkers": "1",
    "UV_THREADPOOL_SIZE": "1",  # With more threads, Gemini CLI lists a folder's skills as their reads finish.
}  # fmt: skip
"""These halve the time to the first request, and change no rule."""


class Ran(NamedTuple):
    output: str
    requests: list

    @property
    def told(self):
        """All that the model had been told by the end."""
        return json.dumps(self.requests[-1], ensure_ascii=False)


def program(agent):
    """The client's path. Skips the test where it is not installed."""
    pattern = {
        "claude-code": "@anthropic-ai/claude-code-*/claude",
        "codex": ".bin/codex",
        "gemini": ".bin/gemini",
        "opencode": "opencode-linux-*/bin/opencode",
    }[agent]
    path = next(_MODULES.glob(pattern), None)
    if not (path and shutil.which("unshare")):
        (pytest.fail if REQUIRED else pytest.skip)(f"needs unshare, and {agent} in {_MODULES}")
    return str(path)


def write_call(agent, path, text):
    """The tool call with which that agent makes a new file."""
    if agent == "codex":
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return {
            "name": "apply_patch",
            "input": f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n",
        }
    name = "Write" if agent == "claude-code" else "write_file"
    return {"name": name, "input": {"file_path": str(path), "content": text}}


def shell_call(agent, command):
    name, key = {
        "claude-code": ("Bash", "command"),
        "codex": ("exec_command", "cmd"),
        "gemini": ("run_shell_command", "command"),
    }[agent]
    return {"name": name, "input": {key: command}}


def prepare_home(agent):
    """Give the home what a client needs to start with a dummy key. Call it before `memtui setup`."""
    settings = Path.home() / ".gemini/settings.json"
    if agent == "gemini" and not settings.exists():
        settings.parent.mkdir(exist_ok=True)
        settings.write_text(json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}}))


def client_command(agent, words, calls=(), start_only=False):
    """The command that runs a client with these arguments against the mock, and the file of its requests."""
    prepare_home(agent)
    scratch = Path.home() / ".client"
    scratch.mkdir(exist_ok=True)
    environment = {
        **{name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")},
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "TMPDIR": str(scratch),
        "ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": "{url}", "CLAUDE_CODE_TMPDIR": str(scratch),
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "MOCK_KEY": "dummy",
        "GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": "{url}", "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "OPENCODE_CONFIG_CONTENT": json.dumps(_OPENCODE_SETTINGS),
        "OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1",
    }  # fmt: skip
    if start_only:
        (scratch / "models.json").write_text("{}")
        environment |= {**_QUICK_START, "OPENCODE_MODELS_PATH": str(scratch / "models.json")}
    job = scratch / "job.json"
    script = {"calls": list(calls), "start_only": start_only}
    job.write_text(json.dumps({"command": [program(agent), *words], "environment": environment, **script}))
    mock = Path(__file__).with_name("mock_model.py")
    return [*CONFINED, sys.executable, "-P", str(mock), str(job)], job.with_suffix(".requests")


def run_client(agent, prompt, calls=(), flags=(), start_only=False):
    """One headless run in the working folder, in which the model makes these tool calls and may write."""
    words = {
        "claude-code": ["-p", prompt, "--permission-mode", "manual", "--allowedTools", "Write,Edit,Bash"],
        "codex": [
            "exec", "--skip-git-repo-check", "-m", "gpt-5.5", "-s", "danger-full-access",
            "--dangerously-bypass-hook-trust", "-c", 'model_provider="mock"', "-c", _CODEX_PROVIDER, prompt,
        ],
        "gemini": ["-m", "gemini-2.5-flash", "--yolo", "-p", prompt],
        "opencode": ["run", "--title", "t", prompt],
    }[agent]  # fmt: skip
    command, requests = client_command(agent, [*words, *flags], calls, start_only)
    ran = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return Ran(ran.stdout + ran.stderr, json.loads(requests.read_text()))
