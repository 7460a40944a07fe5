"""The cluster itself."""

import contextlib
import os
from pathlib import Path

LISTENING = "0A"
LOOPBACK = ("0100007F", "0000000000000000FFFF00000100007F", "00000000000000000000000001000000")


def sockets_of_the_cluster():
    mark = f"MILLRACE_CLUSTER={os.environ['MILLRACE_CLUSTER']}".encode()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if mark in (process / "environ").read_bytes().split(b"\0"):
                for descriptor in (process / "fd").iterdir():
                    with contextlib.suppress(OSError):
                        yield os.readlink(descriptor)


def test_the_cluster_listens_on_loopback_only(spark):
    assert spark.sparkContext.parallelize(range(4), 4).sum() == 6
    ours = set(sockets_of_the_cluster())
    lines = [
        line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()
    ]
    addresses = [line[1] for line in lines if line[3] == LISTENING and f"socket:[{line[9]}]" in ours]
    assert addresses
    assert all(address.split(":")[0] in LOOPBACK for address in addresses), addresses
