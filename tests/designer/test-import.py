"""A Talend job as the designer opens it: with Studio's positions, moved apart to make room."""

from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import designing
import talend
import tap


def places(*steps):
    """Each step is (KIND, X, Y)."""
    job = talend.Job(SimpleNamespace(folder=Path.cwd()), "Placed", "0.1", "process")
    for kind, x, y in steps:
        job.step(kind).node.attrib |= {"posX": str(x), "posY": str(y)}
    job.save()
    text = designing.ask("import", path="process/Placed_0.1.item")["text"]
    return {
        at.get("step"): (int(at.get("x")), int(at.get("y"))) for at in ElementTree.fromstring(text).iter("at")
    }


def test_positions_that_leave_room_stay():
    assert places(("tJava", 64, 32), ("tUnheardOf", 320, 32)) == {
        "tJava_1": (64, 32),
        "tUnheardOf_1": (320, 32),
    }


def test_close_steps_are_moved_apart():
    found = places(("tJava", 0, 0), ("tJava", 112, 0), ("tJava", 112, 64))
    assert list(found.values()) == [(0, 0), (224, 0), (224, 96)]


def test_any_position_is_kept_within_bounds():
    found = places(("tJava", 10**30, "left"), ("tJava", 10**30, 0))
    assert list(found.values()) == [(3_000_000, 0)] * 2


def test_a_trigger_may_start_at_a_step_that_is_still_to_do():
    job = designing.job('<todo step="a" text="write it"/><branch id="b"/><trigger from="a" on="ok" to="b"/>')
    assert [problem["message"] for problem in designing.ask("check", **job)["problems"]] == ["write it"]


def test_another_file_is_refused():
    Path("job.item").write_text("<job/>")
    assert designing.refusal("import", path="job.item") == "job.item is not a Talend job"


tap.run_tests(tap.in_folders(globals()))
