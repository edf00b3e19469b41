"""The folders of Copilot's memory tool: the user's, and one workspace's."""

import json

USER = ".config/Code/User"
FILES = {
    "looms.md": "# Looms\n\n- The dobby loom has sixteen shafts.\n- Warps are measured in metres.\n",
    "notes.md": "- Wool arrives on Fridays.\n",
    "dyes.md": "- Indigo vats rest overnight.\n\n<!-- KEEPME -->\n\n- Madder wants hard water.\n",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def user(home, project, files=FILES):
    return write(home / USER / "globalStorage/github.copilot-chat/memory-tool/memories", files)


def workspace(home, project, name="5d41"):
    storage = home / USER / "workspaceStorage" / name
    write(storage, {"workspace.json": json.dumps({"folder": project.as_uri()})})
    return write(storage / "GitHub.copilot-chat/memory-tool/memories/repo", FILES)


EXAMPLES = {"user": user, "workspace": workspace}
MALFORMED = {"not-utf8": ("looms.md", b"- caf\xe9\n"), "nul": ("dyes.md", b"- one\n\0\0")}
