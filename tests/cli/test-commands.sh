#!/bin/bash
# The command line: options, check, decode's formats, components, the summary and the report.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../jobs.sh"

two_records() {
  printf '       01 R.\n         05 THE-NAME PIC X(8).\n         05 N PIC 9(3).\n' >r.cpy
  rows a,b:1 c:20
}

test_wrong_usage_exits_with_2() {
  run 2 millrace
  run 2 millrace rnu
  has stderr 'Did you mean "run"?'
  run 2 millrace run
  has stderr 'too few arguments'
  run 2 millrace run a.xml --thread 2
  has stderr 'there is no option --thread. Did you mean "--threads"?'
  run 2 millrace run a.xml --threads=0
  has stderr '--threads: "0" is not a whole number from 1'
  run 2 millrace run a.xml --memory lots
  has stderr 'is not a size such as 64M'
  run 2 millrace run a.xml --report
  has stderr '--report needs a value'
  run 2 millrace run a.xml -c secret
  lacks stderr secret
}

test_help_and_version() {
  run 0 millrace --version
  has stdout 'millrace '
  run 0 millrace decode --help
  has stdout '--copybook [NAME=]FILE' '--encoding' '--record-format' '--when' '--threads'
}

test_components_are_described_from_their_descriptors() {
  run 0 millrace components
  has stdout 'file-input-ebcdic' 'Split rows by a condition.'
  mapfile -t names < <(awk '/^  [a-z]/ { print $1 }' stdout)
  for name in "${names[@]}"; do
    run 0 millrace components "$name"
    has stdout "<$name>: "
  done
  run 0 millrace components log-row
  has stdout 'basic, table, vertical. Default: basic.' 'die-on-error'
  run 2 millrace components logrow
  has stderr 'Did you mean "log-row"?'
}

test_check_reads_no_data_and_writes_nothing() {
  job <<<"$(reader) <file-output-delimited from='read' file='out/a.csv'/>"
  run 0 millrace check job.xml
  echo 'job.xml: ok' | is stdout
  [ ! -e out ]
}

test_check_prints_a_line_of_json_for_each_job() {
  job <<<"$(reader) <map id='m' from='read'><output name='o'/></map>"
  mv job.xml good.xml
  job <<<"$(reader) <filter id='f' from='read' condition='m > 1'/>"
  run 1 millrace check --json good.xml job.xml none.xml
  python3 - <<'END'
import json
good, bad, missing = map(json.loads, open("stdout"))
assert good == {"file": "good.xml", "ok": True, "problems": [],
                "notes": ['m: nothing takes the rows of its output "o"']}, good
assert not bad["ok"] and bad["problems"][0]["step"] == "f", bad
assert bad["problems"][0]["message"].startswith("job.xml:2: condition: "), bad
assert not missing["ok"] and missing["problems"][0]["step"] is None, missing
END
}

test_the_format_follows_the_name_of_the_output() {
  two_records
  run 0 millrace decode in.dat --copybook r.cpy
  printf '{"THE-NAME":"a,b","N":1}\n{"THE-NAME":"c","N":20}\n' | tee lines | is stdout
  for name in a.CSV a.tsv a.json a.jsonl a.other; do run 0 millrace decode in.dat --copybook r.cpy -o "$name"; done
  printf 'THE-NAME,N\n"a,b",1\nc,20\n' | is a.CSV
  printf 'THE-NAME\tN\na,b\t1\nc\t20\n' | is a.tsv
  printf '[\n{"THE-NAME":"a,b","N":1},\n{"THE-NAME":"c","N":20}\n]\n' | is a.json
  is a.jsonl <lines
  is a.other <lines
  run 0 millrace decode - --copybook=r.cpy --to=csv -o b.json --names snake <in.dat
  printf 'the_name,n\n"a,b",1\nc,20\n' | is b.json
  run 0 millrace decode in.dat --copybook r.cpy --names snake -o a.csv.gz
  gzip -dc a.csv.gz | is b.json
  run 2 millrace decode in.dat --copybook r.cpy -o a.csv.xz
  has stderr 'a .xz file cannot be written'
  run 2 millrace decode in.dat --copybook r.cpy -o a.parquet.gz
  has stderr 'compressed within'
}

test_the_printed_job_does_the_same_from_anywhere() {
  two_records
  # shellcheck disable=SC2016
  mv in.dat '${odd} & "name".dat'
  run 0 millrace decode ./*.dat --copybook r.cpy -o direct.csv --skip-when 'N < 10 && THE_NAME != "x"'
  mkdir elsewhere
  millrace decode ./*.dat --copybook r.cpy -o job.csv --skip-when 'N < 10 && THE_NAME != "x"' --print-job >elsewhere/job.xml
  has elsewhere/job.xml 'record-format="fixed"'
  [ ! -e job.csv ]
  run 0 millrace run elsewhere/job.xml
  printf 'THE-NAME,N\nc,20\n' | is job.csv
  is direct.csv <job.csv
}

test_the_summary_and_the_log_levels() {
  rows a:1 b:0 c:5
  job <<<"$(reader) <filter id='keep' from='read' condition='10 / n > 5' die-on-error='false'/>"
  run 0 millrace run job.xml
  has stderr 'millrace: warning: keep: dropped a row: in.dat: record 2: ' 'millrace: test done in ' \
    '  read  3 rows' '  keep  3 rows, 1 filtered out, 1 rejected'
  run 0 millrace run job.xml --quiet
  has stderr 'warning'
  lacks stderr 'done in'
  run 0 millrace run job.xml --log-level error
  is stderr </dev/null
  run 0 millrace run job.xml --log-level debug
  has stderr 'millrace: debug: read: the subjob starts'
}

test_the_report_is_written_after_success_and_failure() {
  rows a:1 b:0 c:5
  job <<<"$(reader) <filter id='keep' from='read' condition='10 / n > 5'/>"
  run 0 millrace run job.xml --report good.json --set keep.die-on-error=false
  run 1 millrace run job.xml --report failed.json
  run 2 millrace run none.xml --report unread.json
  python3 - <<'END'
import json
good, failed, unread = (json.load(open(name + ".json")) for name in ("good", "failed", "unread"))
assert (good["job"], good["exit_code"]) == ("test", 0) and good["seconds"] > 0 and good["peak_memory"] > 1 << 20
read, keep = good["steps"]
assert (read["id"], read["component"], read["NB_LINE"], read["ERROR_MESSAGE"]) == ("read", "file-input-ebcdic", 3, None)
assert (keep["rows_in"], keep["rows_out"]["out"], keep["filtered"], keep["rejected"]) == (3, 1, 1, 1), keep
assert failed["exit_code"] == 1 and failed["steps"][1]["ERROR_MESSAGE"].startswith("in.dat: record 2: "), failed
assert (unread["exit_code"], unread["steps"]) == (2, [])
END
}

test_the_progress_bar_appears_on_a_terminal_only() {
  two_records
  python3 - <<'END'
import os, pty, select, subprocess

def messages(on_terminal):
    reader, writer = pty.openpty() if on_terminal else os.pipe()
    command = [os.environ["MILLRACE"], "decode", "-", "--copybook=r.cpy", "--record-format=fixed", "-o", "r.csv"]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=writer, env=os.environ | {"TERM": "xterm"})
    text = b""
    # Rows trickle in until the bar shows, or for as long as that would have taken.
    for _ in range(1200 if on_terminal else 20):
        child.stdin.write(open("in.dat", "rb").read())
        child.stdin.flush()
        if select.select([reader], [], [], 0.05)[0]:
            break
    child.stdin.close()
    assert child.wait() == 0
    while b" rows" not in text:
        text += os.read(reader, 1 << 16)
    return text

shown = messages(True)
assert b" records " in shown and b"\r\x1b[Kmillrace: decode done" in shown, shown
assert b"\x1b" not in messages(False)
END
}

test_components_lists_each_family_once() {
  run 0 millrace components
  has stdout 'files:'
  [ -z "$(grep '^[a-z]' stdout | sort | uniq -d)" ]
}

run_tests
