"""Installs the package with pip in each way, into a fresh environment, and uses it with the sources gone."""

import base64
import csv
import hashlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import tap
from samples import EXAMPLES, write_entries, write_job

CACHE = tempfile.TemporaryDirectory()

# The engine is compiled once; ccache serves the other builds.
for name in [name for name in os.environ if name.startswith(("MAKE", "MILLRACE", "PYTHON", "PIP_"))]:
    del os.environ[name]
os.environ.update(CC="ccache gcc", CFLAGS="-O0", CCACHE_DIR=CACHE.name, CCACHE_DEPEND="1")

USE = """
import importlib.metadata, importlib.resources, importlib.util, sqlite3, millrace
millrace.run("job.xml", feed={"in": millrace.decode("a.dat", copybook="entry.cpy")})
assert sqlite3.connect("a.db").execute("select sum(ID) from t").fetchall() == [(6,)]
assert importlib.metadata.version("millrace") == millrace.__version__
assert importlib.resources.files("millrace").joinpath("py.typed").is_file()
assert importlib.util.find_spec("pyspark_millrace")
"""


def run(*command, status=0, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False, **options)
    assert done.returncode == status, f"{command}\n{done.stdout.decode()[-3000:]}"
    return done.stdout.decode()


def make_checkout():
    """A repository of the project's files as they are now, committed or not."""
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=EXAMPLES.parent).split("\0"):
        if (EXAMPLES.parent / name).is_file():
            Path("checkout", name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(EXAMPLES.parent / name, Path("checkout", name))
    git = ["git", "-C", "checkout", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=All"]):
        run(*git, *command)


def pip(*arguments, **options):
    if not Path("venv").exists():
        run(sys.executable, "-m", "venv", "venv")
    return run("venv/bin/pip", "--isolated", *arguments, "--no-index", "--no-cache-dir", **options)


def use():
    shutil.rmtree("checkout", ignore_errors=True)
    write_entries("a.dat", [1, 2, 3])
    write_job(
        '<fixed-rows id="in"/><database-output from="in" url="sqlite:a.db" table="t" table-action="create"/>'
    )
    run("venv/bin/python", "-c", USE)


def test_from_a_checkout_which_stays_clean():
    make_checkout()
    pip("install", "./checkout")
    left = run("git", "status", "--short", "--ignored", cwd="checkout")
    assert left in ("", "!! python/backend/__pycache__/\n"), left
    use()


def test_from_a_git_url():
    make_checkout()
    pip("install", f"git+{Path('checkout').resolve().as_uri()}")
    use()


def test_from_a_wheel_built_from_an_sdist():
    make_checkout()
    hook = "import millrace_build; print(millrace_build.build_sdist('../../..'))"
    sdist = run(sys.executable, "-c", hook, cwd="checkout/python/backend").split()[-1]
    shutil.rmtree("checkout")
    pip("wheel", sdist, env=without("autoreconf", "autoconf", "automake", "aclocal-1.16", "automake-1.16"))
    (wheel,) = Path().glob(f"millrace-*-py3-none-linux_{os.uname().machine}.whl")
    with zipfile.ZipFile(wheel) as archive:
        *names, record = archive.namelist()
        listed = {name: rest for name, *rest in csv.reader(io.StringIO(archive.read(record).decode()))}
        assert list(listed) == [*names, record] and any(name.endswith("/LICENSE") for name in names)
        for name in names:
            digest = base64.urlsafe_b64encode(hashlib.sha256(archive.read(name)).digest()).decode()
            assert listed[name] == [f"sha256={digest.rstrip('=')}", str(archive.getinfo(name).file_size)]
    pip("install", wheel, env=without("cc", "gcc", "make"))
    use()


def without(*programs):
    """An environment in which these fail."""
    folder = Path(tempfile.mkdtemp(dir=".")).resolve()
    for program in programs:
        (folder / program).symlink_to(shutil.which("false"))
    return {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"}


def test_a_missing_library_is_named_with_its_package():
    make_checkout()
    printed = pip(
        "install", "./checkout/python", status=1, env={**os.environ, "PKG_CONFIG_LIBDIR": os.getcwd()}
    )
    assert "glib-2.0" in printed and "apt-get install" in printed and "libglib2.0-dev" in printed, printed


with CACHE:
    tap.run_tests(tap.in_folders(globals()))
