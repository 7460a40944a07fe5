#!/bin/bash
# Triggers, globals, exit codes and commits.
# shellcheck disable=SC2016 source=tests/jobs.sh
. "$(dirname "$0")/../../jobs.sh"

say() { echo "<java id=\"$1\">System.out.println(\"$1\");</java>"; }
on() { echo "<trigger from=\"$1\" on=\"subjob-$2\" to=\"$3\"/>"; }

test_triggers_run_depth_first_and_the_rest_in_file_order() {
  job <<<"$(say d; say b; say a; say c; say e; say never; on a ok b; on a error never; on a ok c; on b ok d)"
  run 0 millrace run job.xml
  printf '%s\n' a b d c e | is stdout
}

test_a_failure_runs_its_handlers_and_nothing_else() {
  job <<END
<die id="a" message="no luck"/>
<java id="first">System.out.println(globalMap.get("FAILED_STEP") + ": " + globalMap.get("FAILED_MESSAGE")
  + ", " + globalMap.get("a_ERROR_MESSAGE"));</java>
$(say second; say next; say later; on a ok next; on a error first; on a error second)
END
  run 1 millrace run job.xml
  printf 'a: no luck, no luck\nsecond\n' | is stdout
}

test_die_gives_its_code_even_from_a_handler() {
  job <<<'<die code="42"/>'
  run 42 millrace run job.xml
  job <<<"$(reader)<die id='handler' code='7'/>$(on read error handler)"
  run 7 millrace run job.xml
  has stderr 'read: in.dat: cannot ' 'handler: '
}

test_die_on_a_link_waits_for_a_row() {
  rows a:1 b:200 c:300
  job <<<"$(reader)<filter id='f' from='read' condition='n > 100'/><die from='f' message='too big' code='4'/>"
  run_alike 4
  has stderr 'die_1: in.dat: record 2: too big'
  run 0 millrace run job.xml --set 'f.condition=n > 300'
}

test_every_step_has_its_counts_in_the_global_map() {
  rows a:1 b:0 c:5
  job <<END
$(reader)
<filter id="f" from="read" condition="10 / n > 5" die-on-error="false"/><log-row id="l" from="f"/>
<java id="tell">
  int lost = (Integer) globalMap.get("f_NB_LINE") - (Integer) globalMap.get("l_NB_LINE");
  System.out.println(lost + " " + globalMap.get("f_NB_LINE_REJECT") + " " + globalMap.get("read_ERROR_MESSAGE")
    + " " + ((String) globalMap.get("f_ERROR_MESSAGE")).startsWith("in.dat: record 2"));
</java>
$(on l ok tell)
END
  run_alike 0
  printf 'a|1\n2 1 null true\n' | is stdout
}

test_parameters_are_evaluated_when_their_step_opens() {
  rows a:1 b:2
  job <<END
$(reader)<log-row from="read"/>
<file-input-ebcdic id="again" file="in.dat"><column name="all" picture="X(11)"/></file-input-ebcdic>
<file-output-json from="again" file='\${globalMap.get("read_NB_LINE")}-rows.jsonl'/>
END
  run 0 millrace run job.xml
  ls 2-rows.jsonl
}

test_each_subjob_commits_alone_and_before_its_triggers() {
  rows a:1
  job <<END
$(reader)<file-output-delimited from="read" file="first.csv" header="false"/>
<file-input-ebcdic id="back" file="first.csv" encoding="UTF-8" record-format="text">
  <column name="line" picture="X(3)"/>
</file-input-ebcdic>
<log-row from="back"/><file-output-json from="back" file="second.jsonl"/><die from="back"/>
$(on read ok back)
END
  run 1 millrace run job.xml
  echo 'a,1' | is stdout
  [ ! -e second.jsonl ]
}

test_a_subjob_may_replace_the_file_that_it_reads() {
  rows a:1 b:2
  job <<<"$(reader)<file-output-delimited from='read' file='in.dat'/>"
  run 0 millrace run job.xml
  printf 'name,n\na,1\nb,2\n' | is in.dat
}

test_two_steps_cannot_write_one_file() {
  rows a:1
  job <<<"$(reader)<file-output-json id='a' from='read' file='x'/><file-output-json id='b' from='read' file='./x'/>"
  run 1 millrace run job.xml
  has stderr 'b: ./x: the step a writes this file too'
  [ ! -e x ]
}

run_tests
