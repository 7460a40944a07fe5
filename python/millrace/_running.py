"""run() and stream(): job files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ._job import SIGNAL_PAUSE, ArrowStream, Job, Taken
from ._result import Result
from ._rows import Rows


def run(
    job: str | os.PathLike[str],
    *,
    context: Mapping[str, object] | None = None,
    set: Mapping[str, object] | None = None,
    feed: Mapping[str, ArrowStream] | None = None,
    take: str | Iterable[str] = (),
    **options: object,
) -> Result:
    """Runs a Millrace job or a Talend .item file, and raises JobError unless its exit code is 0.

    `context` has values for context variables, and `set` for parameters, as {"STEP.PARAM": value}.
    `feed` has rows that replace sources, by the id of the step.
    `take` names outputs, STEP or STEP.OUTPUT, that become pyarrow tables in the result's `outputs`.
    `options` are those of `millrace run` with _ for -, such as threads=2. `context_set` is --context.
    """
    with Job.open(job) as opened:
        opened.configure(context, set, options)
        for step, rows in (feed or {}).items():
            opened.feed(step, rows)
        outputs = list(dict.fromkeys([take] if isinstance(take, str) else take))
        tables = _collect(opened, outputs) if outputs else {}
        opened.run()
        return opened.result()._replace(outputs=tables)


def _collect(job: Job, outputs: list[str]) -> dict[str, Any]:
    """An output that is not read holds up the others, so each has a thread."""
    from concurrent.futures import ThreadPoolExecutor, wait

    import pyarrow

    streams = [job.take(output) for output in outputs]
    with ThreadPoolExecutor(len(streams)) as pool:
        try:
            tables = [pool.submit(pyarrow.table, rows) for rows in streams]
            while wait(tables, SIGNAL_PAUSE).not_done:
                pass
        except BaseException:
            job.cancel()
            raise
    # The job's own error says more than pyarrow's.
    job.run()
    return {output: table.result() for output, table in zip(outputs, tables)}


def stream(
    job: str | os.PathLike[str],
    output: str,
    *,
    context: Mapping[str, object] | None = None,
    set: Mapping[str, object] | None = None,
    **options: object,
) -> Rows:
    """The rows of one output of a job, STEP or STEP.OUTPUT. The whole job runs each time that they are read.

    The other arguments are those of run().
    """
    path = os.path.join(os.getcwd(), job)
    settings = dict(context or {}), dict(set or {}), {"folder": os.getcwd(), **options}

    def take() -> Taken:
        opened = Job.open(path)
        opened.configure(*settings)
        return opened.take(output)

    return Rows(take)
