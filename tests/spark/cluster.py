"""One small Spark cluster on the loopback interface: two executors of one core each, in JVMs of their own."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

HOST = "127.0.0.1"

# When its input ends, as it does however the tests end, this kills what has the cluster's mark in its
# environment, and removes the folder. Python's workers leave the process group, so that would not find all.
SWEEPER = """
read -r _
while marked=$(grep -lszxF "MILLRACE_CLUSTER=$0" /proc/[0-9]*/environ | cut -d/ -f3); [ -n "$marked" ]; do
  kill -s KILL $marked 2>/dev/null; sleep 0.1
done
rm -rf "$0"
"""


def _make_home(folder: Path) -> Path:
    """Workers keep their files under SPARK_HOME, so the cluster gets one of its own."""
    home = folder / "home"
    (home / "conf").mkdir(parents=True)
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__file__).with_name(name))
    (home / "conf/log4j2.properties").write_text(
        "rootLogger.level = warn\nrootLogger.appenderRef.file.ref = file\n"
        f"appender.file.type = File\nappender.file.name = file\nappender.file.fileName = {folder}/log\n"
    )
    return home


@contextlib.contextmanager
def start(settings: dict[str, str] | None = None, *, is_brief: bool = True) -> Iterator[SparkSession]:
    """A JVM that `is_brief` starts sooner and runs more slowly."""
    folder = Path(tempfile.mkdtemp(prefix="millrace-spark-"))
    java = f"-Djava.io.tmpdir={folder} -XX:-UsePerfData"
    if is_brief:
        java += " -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    usual = {
        "spark.driver.host": HOST,
        "spark.driver.bindAddress": HOST,
        "spark.driver.extraJavaOptions": java,
        "spark.executor.extraJavaOptions": java,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.master.rest.enabled": "false",
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
    }
    with subprocess.Popen(["sh", "-c", SWEEPER, folder], stdin=subprocess.PIPE, start_new_session=True):
        home = _make_home(folder)
        os.environ.update(
            MILLRACE_CLUSTER=str(folder),
            SPARK_HOME=str(home),
            SPARK_CONF_DIR=str(home / "conf"),
            SPARK_SCALA_VERSION="2.13",
            SPARK_LOCAL_IP=HOST,
            SPARK_LOCAL_HOSTNAME=HOST,
            SPARK_LOCAL_DIRS=str(folder),
            PYSPARK_PYTHON=sys.executable,
            PYTHONDONTWRITEBYTECODE="1",
        )
        builder = SparkSession.builder.master("local-cluster[2,1,1024]")
        spark = builder.config(map={**usual, **(settings or {})}).getOrCreate()
        try:
            yield spark
        finally:
            spark.stop()
