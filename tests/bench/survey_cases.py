"""All the survey's cases, and where the components without one are timed."""

import survey_control
import survey_files
import survey_functions
import survey_network
import survey_rows

CASES = [
    *survey_files.CASES,
    *survey_rows.CASES,
    *survey_control.CASES,
    *survey_network.CASES,
    *survey_functions.CASES,
]

ELSEWHERE = {
    "Timed against a server by the workloads `http-rows`, `http-get` and `http-put`": "http-request",
    "Timed by `make bench-real-time`": "watch-folder message-input message-output",
}
