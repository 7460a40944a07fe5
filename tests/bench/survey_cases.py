"""All the survey's cases, and why some components have none."""

import survey_control
import survey_files
import survey_functions
import survey_rows

CASES = [*survey_files.CASES, *survey_rows.CASES, *survey_control.CASES, *survey_functions.CASES]

ELSEWHERE = {
    "Timed against a server by the workloads `http-rows`, `http-get` and `http-put`": "http-request",
    "Timed by `make bench-real-time`": "watch-folder message-input message-output",
    "Not timed, since a server sets their pace": "ftp-close ftp-connection ftp-delete ftp-exists ftp-get ftp-list "
    "ftp-put ftp-rename ftp-truncate send-mail",
    "Not timed, since they wait": "ask wait-for-file",
}
