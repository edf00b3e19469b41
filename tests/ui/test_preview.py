"""The recall pane, as an instrument."""

import re
import threading

from memtui.recall.preview import Previewer
from tests.formats.examples import mcp_memory
from tests.support.commands import done
from tests.support.mcp_client import PLANTED
from tests.support.pottery import ids, write_notes
from tests.support.reviewer import reviewing, saved

QUESTION = "glaze orders close"


async def ask(me, query):
    await me.press("r")
    await me.type(query)


def spent(me):
    return tuple(int(figure) for figure in re.search(r"(\d+) / (\d+) tok", me.recall).groups())


async def test_it_follows_typing_and_gives_what_the_command_gives(reviewed):
    async with reviewing(reviewed) as me:
        assert "the start of a run" in me.recall and "spring timetable" in me.recall
        await ask(me, QUESTION)
        assert "Glaze orders" in me.recall and "spring timetable" not in me.recall
        await me.press("ctrl+u")
        await me.type("the big kiln")
        assert "Glaze orders" not in me.recall and "agent-memory's rules" in me.recall
        shown = [row.tracked.id for row in me.state.answer.hits]
        await me.press("tab", "escape")
        assert "the start of a run" in me.recall
    assert shown == ids(done("recall", "the big kiln", "--store", reviewed))


async def test_enter_jumps_to_the_hit_where_actions_work_and_the_preview_follows(reviewed):
    async with reviewing(reviewed) as me:
        me.send("r", *QUESTION, "enter")
        await me.idle()
        assert "Glaze orders" in me.row and "given to the agent: 1 of" in me.detail
        await me.press("j")
        assert "not given: does not match" in me.detail
        await me.press("k", "d")
        assert "mem_0002" not in saved(reviewed) and "Glaze orders" not in me.recall


async def test_memtuis_rules_withhold_what_the_owner_would_serve(reviewed, agent):
    agent.write(PLANTED)
    agent.write("Every release of glaze is tested on a tile.")
    async with reviewing(reviewed) as me:
        await ask(me, "before every release")
        assert "! flagged" in me.recall and "left out" not in me.recall
        await me.press("ctrl+t", "tab")
        assert "memtui's rules" in me.recall and "left out: withheld" in me.recall
        assert any("tile" in row.text for row in me.state.answer.hits) and "unreviewed" in me.recall
        await me.press("V")
        assert "reviewed only" in me.recall and not any("tile" in row.text for row in me.state.answer.hits)
        await me.press("t")
        assert "agent-memory's rules" in me.recall


async def test_keys_move_the_budget_and_it_is_never_passed(reviewed):
    async with reviewing(reviewed) as me:
        await ask(me, "the kiln")
        await me.press("pageup")
        assert spent(me)[1] == 350
        await me.press("pagedown", "tab")
        await me.type("-" * 7)
        assert spent(me)[0] <= spent(me)[1] == 25 and "over budget" in me.recall
        await me.press("+")
        assert spent(me)[1] == 50
        await me.press("0")
        assert spent(me)[1] == 300


async def test_the_date_control_shows_what_will_have_faded(reviewed):
    async with reviewing(reviewed) as me:
        await ask(me, "small kiln out of service")
        assert "decay 0.50" not in me.recall
        await me.press("ctrl+n", "tab")
        assert "Recall in a week" in me.recall and "decay 0.50" in me.recall
        await me.press("]")
        assert "Recall in a month" in me.recall and "left out: faded" in me.recall
        await me.press("]")
        assert "Recall · " in me.recall


async def test_an_open_edit_shows_what_saving_would_change(reviewed):
    before = reviewed.read_bytes()
    async with reviewing(reviewed) as me:
        await ask(me, QUESTION)
        await me.press("enter", "e")
        assert "If saved: no change" in me.recall
        await me.rewrite("Sweep up.")
        assert re.search(r"If saved: 1 out, \d+ tokens freed", me.recall) and "drops out" in me.recall
        await me.press("escape")
        assert "If saved" not in me.recall and "drops out" not in me.recall
    assert reviewed.read_bytes() == before


async def test_a_saved_query_warns_when_an_agents_write_spoils_its_answer(reviewed, agent):
    async with reviewing(reviewed) as me:
        await me.press("6", "w")
        assert "type a query first" in me.status
        await ask(me, QUESTION)
        await me.press("enter", "w", "escape", "g")
        agent.update("mem_0002", "Nothing to say.")
        await me.sees(f"“{QUESTION}” does not get “Nothing to say.”")
        await me.press("Q", "enter")
        assert "Nothing to say" in me.row and QUESTION in me.recall
        await me.press("Q", "j", "enter")
        assert "does not get" not in me.screen


async def test_keys_go_on_during_a_slow_answer_which_never_replaces_a_newer_one(reviewed, monkeypatch):
    started, may_finish, answer = threading.Event(), threading.Event(), Previewer.answer

    def slow_for_k(self, question, *rest):
        if question.query == "k":
            started.set()
            may_finish.wait(60)
        return answer(self, question, *rest)

    monkeypatch.setattr(Previewer, "answer", slow_for_k)
    async with reviewing(reviewed) as me:
        await me.press("r")
        me.send("k")
        await me.until(started.is_set, "no answer was begun")
        me.send("backspace", *QUESTION)
        await me.until(lambda: QUESTION in me.recall, "the keys waited for the answer")
        may_finish.set()
        await me.idle()
        assert me.state.answered.query == QUESTION and "Glaze orders" in me.recall


async def test_the_model_ranks_when_the_scan_was_all_cached(project, with_model):
    notes = [
        (f"Shelf {number} holds the {word} jars.", "fact", 0) for number, word in enumerate("abcdefghijklmn")
    ]
    store = write_notes(project, [*notes, ("Payments go through the card gateway.", "fact", 0)])
    done("report", "--store", store)
    async with reviewing(store) as me:
        await me.press("t")
        await ask(me, "what do customers buy with")
        assert "keywords alone" not in me.recall and "card gateway" in me.recall


async def test_a_new_memory_is_previewed_in_the_store_that_gets_it(store, home, project):
    async with reviewing(store, mcp_memory.build(home, project)) as me:
        await ask(me, "kilns cool overnight")
        await me.press("tab", "6", "G")
        await me.until(lambda: "agent-memory" not in me.recall, "the preview stays with the first store")
        await me.type("/zzzz\nn")
        await me.type("Kilns cool overnight.")
        assert "New memory in agent-memory" in me.screen
        assert "agent-memory" in me.recall and "If saved: 1 in" in me.recall
