"""Serena's own MCP server, with no network, keeps running while memtui changes its memories."""

import asyncio
import json
import os
import re
import shutil
import tempfile

import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from memtui.workspace.discovery import stores_at
from tests.formats.examples.serena import NOTES, write
from tests.support.commands import done, entry_with
from tests.support.environment import DOWNLOADS
from tests.support.real_clients import CONFINED, REQUIRED
from tests.support.stores import serve

_PROGRAM = DOWNLOADS / "serena/bin/serena"
_SETTINGS = """\
project_name: apiary
language_servers: []
read_only_memory_patterns: [conventions]
ignored_memory_patterns: ["old/.*"]
initial_prompt: '{{ embed_memory("hives/feeding") }}'
"""


def test_serena_lists_and_reads_what_memtui_shows_after_each_action(home, project):
    if not (_PROGRAM.exists() and shutil.which("unshare")):
        (pytest.fail if REQUIRED else pytest.skip)(f"needs unshare, and {_PROGRAM}")
    folder = write(project / ".serena/memories", {**NOTES, "old/yard": "The south yard is sold."})
    shared = write(home / ".serena/memories/global", {"style": "Answers are brief."})
    (project / ".serena/project.yml").write_text(_SETTINGS)
    words = [*CONFINED[1:], str(_PROGRAM), "start-mcp-server", "--enable-web-dashboard", "false"]
    environment = {**os.environ, "SERENA_USAGE_REPORTING": "false"}
    server = StdioServerParameters(command=CONFINED[0], args=words, env=environment)

    async def session():
        with tempfile.TemporaryFile("w+") as log:
            async with Client(stdio_client(server, log), mode="legacy") as client:
                await compare(client, folder, shared)

    asyncio.run(session())


async def compare(client, folder, shared):
    async def call(tool, **arguments):
        return (await client.call_tool(tool, arguments)).content[0].text

    async def run(code):
        return await call("serena_repl", session=session, code=f"s.mem.{code}")

    async def memories():
        names = (name for names in json.loads(await run("list_memories()")).values() for name in names)
        return {name: (await run(f"read_memory({name!r})")).strip() for name in names}

    def shown():
        hits = ((prefix, hit) for prefix, store in stores.items() for hit in serve(store).hits)
        return {prefix + hit.entry.id: hit.entry.text for prefix, hit in hits}

    stores = {"": stores_at(folder)[0], "global/": stores_at(shared)[0]}
    opening = await call("initial_instructions")
    session = re.search(r"session id is `(\w+)", opening)[1]
    activated = await call("activate_project", session=session, project=str(folder.parents[1]))
    assert serve(stores["global/"]).text in opening
    assert [line for line in serve(stores[""]).text.splitlines() if line not in activated] == []

    done("approve", "--all")
    await run("write_memory('core', 'Hives are painted blue. See `mem:hives/feeding`.')")
    assert entry_with("painted blue")["state"] == "changed"
    before = await memories()
    for words in (
        ["revert", "core"],
        ["add", "Frames are wired in March.", "--store", folder],
        ["edit", "conventions", "--text", "Weights are whole ounces."],
        ["edit", "hives/feeding", "--title", "hives/syrup"],
        ["merge", "suggested_commands", "tech stack v1.2"],
        ["supersede", "style", "--text", "Answers are long."],
        ["move", "with_front_matter", "--to", shared],
        ["delete", "conventions"],
        ["undo"],
    ):
        done(*words)
        after = await memories()
        assert before != after == shown(), words
        before = after
    assert "`mem:hives/syrup`" in after["core"]
