"""Puts questions to the designer's engine, with no server. The working folder is the one that is served."""

import json

import tap


def stream(name, status=0, **question):
    """The lines of the answer."""
    return tap.parse_lines(
        tap.millrace("design", "--answer", name, stdin=json.dumps(question).encode(), status=status).stdout
    )


def ask(name, **question):
    (answer,) = stream(name, **question)
    return answer


def refusal(name, status=1, **question):
    return stream(name, status, **question)[-1]["error"]


def job(*steps, path="job.xml"):
    """The members that stand for a job that is not saved."""
    return {"path": path, "text": f'<job name="test" format="1">{"".join(steps)}</job>'}
