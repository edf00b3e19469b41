"""What the app says is short, true, and tells like things apart."""

from tests.support.reviewer import reviewing


async def test_the_index_line_is_pointed_out_only_when_a_text_changed_without_it(night):
    async with reviewing(size=(80, 24)) as me:
        await me.press("6")
        await me.go_to("buff stoneware")
        await me.press("e")
        await me.rewrite("We buy porcelain.")
        await me.press("ctrl+s")
        assert "its index line, all that a run starts with, is unchanged" in me.status
        for key in "pd":
            await me.go_to("We buy porcelain")
            await me.press(key)
            assert me.status.count("keeps its old index") == 1 and "unchanged" not in me.status
            await me.press("u")
