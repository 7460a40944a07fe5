#!/bin/bash
# What becomes of bad rows.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../../jobs.sh"

# dividing ATTRIBUTES STEP...: a job whose step `div` cannot compute rows with an n of 0.
dividing() {
  job <<END
$(reader)
<map id="div" from="read" $1><output name="o"><column name="share" value="100 / n"/></output></map>
<file-output-delimited from="div" file="good.csv"/>
${*:2}
END
}

test_a_reject_carries_its_row_and_its_origin() {
  rows a:50 b:0 c:25
  dividing '' '<file-output-json from="div.reject" file="-"/>'
  run_alike 0
  python3 - <<'END'
import json
(row,) = map(json.loads, open("stdout"))
assert "zero" in row.pop("reason"), row
assert row == {"name": "b", "n": 0, "step": "div", "column": "share", "file": "in.dat", "record": 2, "offset": 11,
               "original": "b       000".encode("cp037").hex().upper()}, row
END
  printf 'share\n2\n4\n' | is good.csv
  has counts '"NB_LINE": 3, "NB_LINE_REJECT": 1, "ERROR_MESSAGE": "in.dat: record 2: '
}

test_details_make_way_for_columns_of_the_same_name() {
  rows a:0
  job <<END
$(reader)
<map id="m" from="read"><output name="o"><column name="file" value="n"/></output></map>
<filter id="f" from="m" condition="1 / file > 0"/>
<file-output-delimited from="f.reject" file="-"/>
END
  run 0 millrace run job.xml
  has stdout 'file,reason,step,column,reject_file,record,offset,original'
}

test_without_a_taker_the_first_bad_row_fails_the_job() {
  rows a:50 b:0 c:0
  dividing ''
  run_alike 1
  has stderr 'millrace: error: div: in.dat: record 2: '
  [ ! -e good.csv ]
}

test_tolerated_rows_are_reported_in_order_and_dropped() {
  numbered_rows 3000
  dividing 'die-on-error="false"'
  run_alike 0
  sed -E 's/(record [0-9]+).*/\1/' stderr >records
  printf 'millrace: warning: div: dropped a row: in.dat: record %s\n' 1000 2000 3000 | is records
  [ "$(wc -l <good.csv)" = 2998 ]
}

test_one_reject_too_many_fails_the_job_but_publishes_the_others() {
  numbered_rows 4000
  dividing 'max-rejects="2"' '<file-output-json from="div.reject" file="bad.json"/>'
  run_alike 1
  has stderr 'record 3000: ' 'max-rejects="2"'
  [ ! -e good.csv ]
  python3 -c 'import json; assert [row["record"] for row in json.load(open("bad.json"))] == [1000, 2000]'
  run 0 millrace run job.xml --set div.max-rejects=4
}

test_a_share_of_rejects_is_judged_at_the_end() {
  numbered_rows 4000
  dividing 'max-rejects="0.1%" die-on-error="false"'
  run 0 millrace run job.xml
  run 1 millrace run job.xml --set div.max-rejects=0.09%
  has stderr '4 of 4000 rows are bad, more than max-rejects="0.09%" allows'
  run 2 millrace run job.xml --set div.max-rejects=some
}

test_a_source_with_no_good_record_fails() {
  ebcdic 'a       xxxb       yyy' >in.dat
  job <<<"$(reader 'record-format="fixed"')<file-output-json from='read.reject' file='bad.jsonl'/>"
  run_alike 1
  has stderr 'no record is good, and 2 are bad'
  [ "$(wc -l <bad.jsonl)" = 2 ]
  : >in.dat
  run 0 millrace run job.xml
  is bad.jsonl </dev/null
}

test_a_failure_without_rejects_keeps_those_of_the_last_run() {
  echo old >bad.jsonl
  dividing '' '<file-output-json from="div.reject" file="bad.jsonl"/>'
  run 1 millrace run job.xml
  echo old | is bad.jsonl
}

test_rejects_that_cannot_be_written_fail_the_job() {
  rows a:50 b:0
  dividing '' '<file-output-json id="keep" from="div.reject" file="/dev/full"/>'
  run 1 millrace run job.xml
  has stderr 'keep: /dev/full: cannot write'
  [ ! -e good.csv ]
}

run_tests
