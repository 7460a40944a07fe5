#!/bin/bash
# Whatever the threads and batches, a job does what a loop over one row at a time would.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../../jobs.sh"

test_each_row_goes_down_every_branch_before_the_next() {
  numbered_rows 3000
  job <<END
$(reader)
<filter id="even" from="read" condition="n % 2 == 0"/>
<log-row id="all" from="read" print-name="true"/>
<java id="say" from="even">System.out.print("even "); System.out.println(name);</java>
<file-output-delimited from="even.else" file="-" header="false"/>
<log-row id="said" from="say" print-name="true"/>
END
  run_alike 0
  seq 3000 | awk '{ n = $1 % 1000
    if (n % 2) print "r" $1 "," n; else print "even r" $1 "\n[said] r" $1 "|" n
    print "[all] r" $1 "|" n }' | is stdout
}

test_the_earliest_row_fails_the_job_and_then_the_earliest_step() {
  numbered_rows 3000
  job <<END
$(reader)
<log-row id="before" from="read" print-name="true"/>
<filter id="early_step" from="read" condition='name != "r2002" || 1 / (n - n) > 0'/>
<filter id="late_step" from="early_step" condition='n != 1 || name.length() &lt; 5 || name == "r1001" || 1 / (n - n) > 0'/>
<filter id="same_row" from="read" condition='name != "r2001" || 1 / (n - n) > 0'/>
<log-row id="after" from="read" print-name="true"/>
END
  run_alike 1
  has stderr 'late_step: in.dat: record 2001: '
  [ "$(wc -l <stderr)" = 1 ]
  tail -n 3 stdout >end
  printf '[before] r2000|0\n[after] r2000|0\n[before] r2001|1\n' | is end
  has counts '"id": "before", "component": "log-row", "NB_LINE": 2001' \
    '"id": "after", "component": "log-row", "NB_LINE": 2000'
}

test_steps_that_share_state_see_one_row_at_a_time() {
  numbered_rows 500
  job <<END
<java id="start">globalMap.put("sum", 0L);</java>
$(reader)
<java id="add" from="read">globalMap.put("sum", (Long) globalMap.get("sum") + n);</java>
<map id="m" from="add"><output name="o"><column name="sum" value='(Long) globalMap.get("sum")'/></output></map>
<log-row from="m"/>
END
  run_alike 0
  seq 500 | awk '{ print $1 * ($1 + 1) / 2 }' | is stdout
}

test_they_do_so_too_where_one_record_gives_several_rows() {
  printf '       01 R.\n         05 N PIC 9 OCCURS 3.\n' >r.cpy
  ebcdic 123406 >in.dat
  job <<END
<java id="start">globalMap.put("sum", 0L);</java>
<file-input-ebcdic id="read" file="in.dat" copybook="r.cpy"><output name="each" rows-of="N"/></file-input-ebcdic>
<java id="add" from="read">globalMap.put("sum", (Long) globalMap.get("sum") + 12 / N);</java>
<java from="read">System.out.println(globalMap.get("sum"));</java>
END
  run_alike 1
  printf '%s\n' 12 18 22 25 | is stdout
  has counts '"id": "add", "component": "java", "NB_LINE": 5, "NB_LINE_REJECT": 1'
}

test_both_streams_keep_their_order_where_they_meet() {
  numbered_rows 50
  job <<<"$(reader)<java from='read'>System.out.println(n); System.err.println(-n);</java>"
  millrace run job.xml --quiet --batch-rows 7 >both 2>&1
  seq 50 | awk '{ print $1 "\n-" $1 }' | is both
}

test_little_memory_changes_nothing() {
  numbered_rows 20000
  job <<<"$(reader)<log-row from='read'/>"
  run 0 millrace run job.xml --memory 1K --threads 7
  seq 20000 | awk '{ print "r" $1 "|" $1 % 1000 }' | is stdout
}

run_tests
