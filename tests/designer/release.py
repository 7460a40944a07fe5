"""release.py TARBALL: builds and installs a release where Node cannot be run, and asks it for the page."""

import os
import subprocess
import sys
import urllib.request
from pathlib import Path

import tap

TARBALL = Path(sys.argv[1]).resolve()


def test_a_release_serves_its_page_without_node():
    home = Path.cwd()
    for folder in ("source", "build", "tools", "jobs"):
        Path(folder).mkdir()
    for name in ("node", "npm", "npx"):
        Path("tools", name).write_text(f"#!/bin/sh\ntouch '{home}/node-was-run'; exit 127\n")
        Path("tools", name).chmod(0o755)
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MILLRACE"))
    }
    environment["PATH"] = f"{home}/tools:{environment['PATH']}"
    for command in (
        ["tar", "-xf", TARBALL, "-C", "../source", "--strip-components=1"],
        ["../source/configure", "--quiet", f"--prefix={home}/installed", "CFLAGS=-O0"],
        ["make", "-s", f"-j{os.cpu_count()}", "install"],
        ["rm", "-rf", "../source", "../build"],
    ):
        subprocess.run(command, cwd="build", env=environment, stdout=sys.stderr, check=True)
    assert not Path("node-was-run").exists()

    command = ["installed/bin/millrace", "design", "jobs", "--no-browser"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split("#")[0]
            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            assert b"app.js" in fetch(address).read()
            assert b"/api/" in fetch(address + "app.js").read()
            assert b"react " in fetch(address + "licences.txt").read()
        finally:
            server.terminate()


tap.run_tests(tap.in_folders(globals()))
