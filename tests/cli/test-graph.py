"""millrace graph"""

import itertools
import xml.etree.ElementTree as ET
from pathlib import Path

import tap

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SVG = "{http://www.w3.org/2000/svg}"


def draw(steps, *options):
    Path("job.xml").write_text(f'<job name="a &lt;b>" format="1">{steps}</job>')
    return tap.millrace("graph", "job.xml", *options).stdout.decode()


def boxes(svg):
    groups = ET.fromstring(svg).iter(SVG + "g")
    return {
        g.findtext(SVG + "title"): tuple(int(g.find(SVG + "rect").get(axis)) for axis in "xy") for g in groups
    }


def test_mermaid_has_every_step_link_and_trigger():
    steps = """<file-input-delimited id="a" file="a.csv"/><file-input-delimited id="b" file="b.csv"/>
      <map id="m" from="a"><lookup from="b"/><output name="big"/></map><log-row from="m.big"/>
      <log-row id="bad" from="a.reject"/><warn id="w" message="x"/><trigger from="a" on="subjob-ok" if="true" to="w"/>"""
    draw(steps, "-o", "job.mmd")
    lines = [line.strip() for line in Path("job.mmd").read_text().splitlines()]
    assert lines[0] == "flowchart LR" and lines[4] == 's4["<b>log_row_1</b><br>log-row"]'
    assert lines[7:] == [
        "s1 --> s3",
        's2 -->|"lookup"| s3',
        's3 -->|"big"| s4',
        's1 -->|"reject"| s5',
        's1 -.->|"subjob-ok, if"| s6',
    ]


def test_no_boxes_of_an_example_overlap():
    jobs = [*EXAMPLES.glob("*/job.xml"), *EXAMPLES.glob("**/process/*.item")]
    assert len(jobs) > 10
    for job in jobs:
        places = boxes(tap.millrace("graph", job).stdout)
        assert places, job
        for (x, y), (other_x, other_y) in itertools.combinations(places.values(), 2):
            assert abs(x - other_x) > 176 or abs(y - other_y) > 48, job


def test_a_layout_is_followed():
    assert boxes(draw('<warn id="w" message="x"/><layout><at step="w" x="-8" y="400"/></layout>')) == {
        "w": (-8, 400)
    }


def test_a_broken_job_is_drawn_and_its_names_stay_text():
    name = '"]<script>'
    steps = f"""<filter id="a" from="b"/><filter id="b" from="a"/><log-row id='{name.replace("<", "&lt;")}' from="none"/>"""
    assert set(boxes(draw(steps))) == {"a", "b", name}
    assert "#34;#93;#60;script#62;" in draw(steps, "--to=mermaid")
    assert boxes(draw("")) == {}
    assert "would replace" in tap.millrace("graph", "job.xml", "-o", "./job.xml", status=2).stderr.decode()


tap.run_tests(tap.in_folders(globals()))
