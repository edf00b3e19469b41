"""The full-screen reader, and searching all text."""

from tests.support.reviewer import reviewing
from tests.ui.kiln_notes import note

SMALL = (80, 24)


async def test_it_opens_at_the_current_change_and_closes_to_it(night):
    async with reviewing(size=SMALL) as me:
        await me.press("j", "enter")
        assert "▌Fire the stoneware to cone ten" in me.screen and "Inbox" not in me.screen
        assert "## Peak" not in me.screen
        await me.press("s")
        assert "## Peak" in me.screen
        await me.press("q")
        assert me.app.is_running and "change 1 of 3" in me.detail


async def test_every_line_is_reached_by_paging(night):
    async with reviewing(size=SMALL) as me:
        await me.press("G", "enter")
        seen = me.screen
        for _ in range(4):
            await me.press("space")
            seen += me.screen
        assert [n for n in range(70) if f"• Cafe {n} takes" not in seen] == [] and "100%" in me.screen


async def test_a_search_goes_from_match_to_match(night):
    async with reviewing(size=SMALL) as me:
        await me.press("j", "enter", "g")
        await me.type("/segment 33 \n")
        assert "Segment 33 climbs" in me.screen and "1 of 2" in me.screen
        await me.press("n")
        assert "Open the lid" in me.screen and "2 of 2" in me.screen
        await me.type("/week 59\n")
        assert "week 59" in me.prose.partition("╰")[0]
        await me.type("/raku\nn")
        assert "not in this note" in me.status


async def test_links_of_both_kinds_are_followed_and_there_is_a_way_back(night):
    async with reviewing(size=SMALL) as me:
        await me.press("j", "enter", "g", "tab", "enter")
        assert "Sieve every glaze" in me.screen
        await me.press("backspace", "tab", "enter")
        assert "buff stoneware. <!-- ask Ines --> Wedge it &#x202e;well." in me.screen
        await me.press("left")
        assert "the glazes (glazes.md) and [[clay]]" in me.screen
        await me.press("left")
        assert "Inbox" in me.screen


async def test_text_stays_text_and_a_link_never_leaves_the_stores(night, home):
    (home / "private.md").write_text("Not a memory.")
    text = f"[@click=app.quit]x[/] \x1b[31m \u202e `src/**/a` **/b/** [out]({home}/private.md)\n\n[ref]: https://example.net"
    (night / "orders.md").write_text(note("orders", "Standing orders", text))
    async with reviewing(size=(200, 30)) as me:
        await me.go_to("app.quit")
        await me.press("enter", "tab", "enter")
        for shown in (
            "[@click=app.quit]x[/] <001B>[31m <202E> src/**/a **/b/**",
            "[ref]: https://example.net",
        ):
            assert shown in me.screen
        assert "not a note in any open store" in me.status and "Not a memory" not in me.screen


async def test_it_follows_an_agents_write_and_the_notes_removal(night):
    async with reviewing(size=SMALL) as me:
        await me.press("G", "enter", "G")
        (night / "orders.md").write_text(note("orders", "Standing orders", "Only mugs now."))
        await me.sees("Only mugs now.")
        (night / "orders.md").unlink()
        await me.until(lambda: "Only mugs" not in me.screen, "it stays")
        await me.press("j", "tab", "e", "q")
        assert "Inbox" in me.screen


async def test_the_filter_shows_the_matching_line_and_goes_on_under_all(night):
    async with reviewing(size=SMALL) as me:
        await me.type("/buff stoneware\n")
        assert "1 entry does under All" in me.listing
        await me.press("6")
        assert "We buy the buff stoneware" in me.row
        await me.press("escape")
        await me.type("/week 41\n")
        assert "ware of week 41" in me.row
        await me.press("enter")
        assert "week 41" in me.prose.partition("╰")[0]


async def test_it_keeps_a_place_when_the_last_paragraph_wraps_to_fewer_rows(night):
    (night / "orders.md").write_text(note("orders", "Standing orders", "Cups and jugs. " * 60 + "The end."))
    async with reviewing(size=(20, 6)) as me:
        await me.press("6")
        await me.go_to("Cups and jugs")
        await me.press("enter", "G")
        await me.pilot.resize_terminal(110, 6)
        await me.idle()
        assert "The end." in me.screen
