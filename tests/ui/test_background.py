"""The app's threads."""

from memtui.desk.choosing import Choice
from memtui.desk.desk import Desk
from memtui.ui.background import Background
from tests.support.reviewer import saved


def test_an_action_asked_for_before_the_first_frame_is_carried_out(store):
    with Desk(Choice((str(store),), offline=True)) as desk:
        background = Background(desk, on_scene=lambda *_: None, on_progress=print, on_fault=print)
        background.act(lambda: desk.act.delete([desk.find("mem_0001")])).result(timeout=30)
        background.start()
        background.stop()
    assert "mem_0001" not in saved(store)
