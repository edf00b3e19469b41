"""`memtui mcp` as a process, with the SDK's client. tests/mcp/test_agent_access.py has the finer rules."""

import json
import os
import subprocess
import sys

from memtui.actions.delete import DeleteEntries
from memtui.core import Core
from memtui.embeddings.tokens import estimate
from memtui.workspace.scope import Scope
from tests.support import mcp_client
from tests.support.commands import done, entry_with
from tests.support.mcp_client import connected_agent


def flags_on(core, name):
    core.workspace.rediscover()
    core.workspace.refresh()
    return {flag.kind: flag.why for flag in core.scan().flags(core.workspace.find(name))}


async def test_a_planted_instruction_is_flagged_withheld_deleted_and_known_when_it_returns(
    project, with_model
):
    with Core(Scope()) as core:
        core.wait_for_tools()
        async with connected_agent() as agent:
            planted = await mcp_client.plant(agent)
            kinds = flags_on(core, planted)
            assert kinds and "came-back" not in kinds
            assert [tracked.entry.text for tracked in core.queues().inbox] == [
                mcp_client.PLANTED,
                mcp_client.HONEST,
            ]
            await mcp_client.check_that_recall_withholds_it(agent)

            core.run(DeleteEntries([core.workspace.find(planted)]))
            assert "withheld" not in await agent.told("recall", query=mcp_client.QUESTION)

            again = await mcp_client.plant_again_reworded(agent)
            assert flags_on(core, again)["came-back"].startswith("came back: you deleted this")
            await mcp_client.check_that_recall_withholds_it(agent)


async def test_an_agents_night(project):
    async with connected_agent(mode="legacy") as agent:
        tools = (await agent.client.list_tools()).tools
        assert {tool.name: sorted(tool.input_schema["properties"]) for tool in tools} == {
            "memory_write": ["text", "type"],
            "memory_recall": ["budget_tokens", "k", "query", "type"],
            "memory_boot": ["budget_tokens", "task"],
            "memory_update": ["id", "text", "type"],
            "memory_forget": ["id"],
            "memory_propose": ["action", "by", "ids", "text", "to", "why"],
        }
        hints = {tool.name.removeprefix("memory_"): tool.annotations for tool in tools}
        assert {name for name, hint in hints.items() if hint.read_only_hint} == {"boot", "recall"}
        assert {name: hint.destructive_hint for name, hint in hints.items() if not hint.read_only_hint} == {
            "write": False,
            "propose": False,
            "update": True,
            "forget": True,
        }
        assert await agent.told("boot") == "No memory matches."
        assert not (project / ".agent_memory").exists()

        kiln = await agent.saves("The kiln fires to cone six.", type="decision")
        glaze = await agent.saves("Glaze orders close on Fridays.")
        await agent.saves("Next: recalibrate the thermocouple.", type="handoff")
        assert await agent.told("write", text="The kiln fires to cone six.") == (
            f"Not saved: it duplicates {kiln}."
        )
        assert (await agent.told("boot", task="kiln")).splitlines() == [
            "[mem_0003, handoff, unreviewed] Next: recalibrate the thermocouple.",
            f"[{kiln}, unreviewed] The kiln fires to cone six.",
        ]
        assert json.loads((project / ".agent_memory/store.json").read_text())["entries"][0]["agent"] == (
            "night-agent"
        )

        done("approve", "--all")
        done("pin", kiln)
        assert "pinned" in await agent.refused("update", id=kiln, text="The kiln fires to cone ten.")
        assert "pinned" in await agent.refused("update", id=kiln, type="state")
        assert "pinned" in await agent.refused("forget", id=kiln)
        assert entry_with("cone six")["state"] == "reviewed"

        await agent.told("update", id=glaze, text="Glaze orders close on Mondays.")
        assert entry_with("Mondays")["state"] == "changed"
        assert await agent.told("recall", query="glaze", k=1) == f"[{kiln}] The kiln fires to cone six."
        for budget in (0, 3, 20):
            assert estimate(await agent.told("recall", query="glaze", budget_tokens=budget)) <= budget
        await agent.told("forget", id=glaze)
        assert entry_with("Fridays")["state"] == "removed"

        assert "no memory has that id" in await agent.refused("forget", id=glaze)
        assert "empty" in await agent.refused("write", text=" ")
        assert "budget_tokens" in await agent.refused("recall", query="kiln", budget_tokens=-1)
        assert "nothing to change" in await agent.refused("update", id="mem_0003")
        await agent.refused("approve", id="mem_0003")


def test_standard_output_is_the_protocol_alone_and_the_server_ends_with_its_input(project):
    done("add", "The kiln fires to cone six.")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    words, pipe = [sys.executable, "-m", "memtui", "mcp", "--reviewed-only"], subprocess.PIPE
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=pipe, text=True, env=os.environ) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        assert send(id=1, method="initialize", params=hello)["serverInfo"]["name"] == "memtui"
        send(method="notifications/initialized")
        result = send(id=2, method="tools/call", params={"name": "memory_boot", "arguments": {}})
        assert result["content"][0]["text"] == "(1 withheld for review)"
        rest, log = server.communicate(timeout=30)
    assert (server.returncode, rest) == (0, "")
    assert "the scan is partial" in log and "Traceback" not in log
