#!/bin/bash
# File lists, stores and child jobs.
# shellcheck disable=SC2016 source=tests/jobs.sh
. "$(dirname "$0")/../jobs.sh"

# child NAME: wraps standard input in <job>, as NAME.xml.
child() {
  mkdir -p "$(dirname "$1")"
  printf '<job>\n%s\n</job>\n' "$(cat)" >"$1.xml"
}

test_a_file_list_is_rows_and_does_not_go_in_circles() {
  mkdir -p in/sub
  printf abc >'in/sub/é [1].txt'
  ln -s .. in/sub/up
  ln -s nowhere in/broken
  job <<END
<file-list id="l" folder="in" recursive="true" list="both"/>
<map id="m" from="l"><output name="o"><column name="name"/><column name="is_folder"/><column name="size"/></output></map>
<log-row from="m"/>
END
  run_alike 0
  printf '%s\n' 'broken|false|0' 'sub|true|0' 'up|true|0' 'é [1].txt|false|3' | is stdout
  run 0 millrace run job.xml --set 'l.mask=? \[[!2]].*'
  echo 'é [1].txt|false|3' | is stdout
  run 1 millrace run job.xml --set l.folder=absent
  has stderr 'absent: cannot list it'
  touch in/$'\xff'.csv
  run 1 millrace run job.xml
  has stderr 'the name is not UTF-8'
}

test_a_store_spills_and_can_be_read_twice() {
  numbered_rows 60000
  job <<END
$(reader)<store-output from="read" store="s"/>
<store-input id="a" store="s" schema-of="read"/><file-output-delimited from="a" file="a.csv"/><store-output from="a" store="s"/>
<store-input id="b" store="s"><column name="n"/></store-input><file-output-delimited from="b" file="b.csv" header="false"/>
<file-output-delimited from="read" file="read.csv"/>
END
  run 0 millrace run job.xml --memory 1M --threads 3 --batch-rows 700
  is a.csv <read.csv
  tail -qn +2 read.csv read.csv | cut -d, -f2 | is b.csv
  run 1 env TMPDIR=absent "$MILLRACE" run job.xml --memory 1M
  run 0 env TMPDIR=absent "$MILLRACE" run job.xml
}

test_two_steps_of_a_flow_fill_a_store_row_by_row() {
  rows a:1 b:2 c:3 d:4
  job <<END
$(reader)<filter id="odd" from="read" condition="n % 2 == 1"/><store-output from="odd"/><store-output from="odd.else"/>
<store-input id="all" schema-of="read"/><log-row from="all"/>
END
  run_alike 0
  printf '%s\n' 'a|1' 'b|2' 'c|3' 'd|4' | is stdout
}

test_a_store_is_replaced_only_by_a_step_that_finishes() {
  job <<END
<loop id="a" last="2"/><store-output from="a"/>
<store-input id="b" schema-of="a"/><map id="m" from="b"><output name="o"><column name="value" value="value * 10"/></output></map>
<store-output from="m" append="false"/>
<loop id="c" last="2"/><store-output from="c" append="false"/><die from="c"/>
<store-input id="d" schema-of="a"/><log-row from="d"/><trigger from="c" on="subjob-error" to="d"/>
END
  run_alike 1
  printf '%s\n' 10 20 | is stdout
}

test_stored_values_that_do_not_fit_are_bad_rows() {
  rows 12:1 x:2
  job <<END
$(reader)<store-output from="read"/>
<store-input id="in"><column name="name" type="int"/></store-input><log-row from="in"/><log-row from="in.reject"/>
END
  run_alike 0
  has stdout 12 'name: "x" is not'
  sed -i 's/name="name" type/name="nmae" type/' job.xml
  run 1 millrace run job.xml
  has stderr 'no column "nmae". Did you mean "name"?'
}

test_rows_of_all_turns_gather_in_a_store() {
  mkdir in
  printf 'a,b\n1,2\n' >in/1.csv
  printf 'b,a\n4,3\n' >in/2.csv
  job <<END
<file-list id="files" folder="in"/><trigger from="files" on="each" to="read"/>
<file-input-delimited id="read" file='\${files.path}'/><store-output from="read"/>
<store-input id="all" schema-of="read"/><log-row from="all"/><trigger from="all" on="start" to="files"/>
END
  run_alike 0
  printf '%s\n' '1|2' '3|4' | is stdout
}

test_a_child_gets_values_and_gives_rows() {
  child lib/double <<END
<context name="n" type="long"/><context name="out" type="path"/>
<generate-rows id="g" count="\${n}"><column name="twice" value="row_number * 2"/></generate-rows>
<store-output from="g"/><file-output-delimited from="g" file="\${out}"/>
END
  job <<END
<for-each id="each"><item value="2"/><item value="0"/><item value="9000"/></for-each>
<run-job id="call" from="each" file="lib/double.xml">
  <context name="n" value="value"/><context name="out" value='value + ".csv"'/><column name="twice" type="long"/>
</run-job>
<log-row from="call"/>
END
  run_alike 0
  { seq 2 2 4; seq 2 2 18000; } | is stdout
  printf 'twice\n2\n4\n' | is 2.csv
}

test_a_child_is_read_once_unless_its_columns_depend_on_its_contexts() {
  child say <<<'<context name="n" type="int"/><java>System.out.println(context.n);</java>'
  job <<<'<loop id="n" last="3"/><run-job from="n" file="say.xml"><context name="n" value="value"/></run-job>
    <file-output-delimited id="spoil" from="x" file="say.xml"/><loop id="x" last="1"/><trigger from="n" on="each" to="x"/>'
  run 0 millrace run job.xml
  seq 3 | is stdout

  child shaped <<<'<context name="c"/><fixed-rows id="r"><column name="${c}" value="1"/></fixed-rows><file-output-delimited from="r" file="-"/>'
  job <<<'<loop id="n" last="2"/><run-job from="n" file="shaped.xml"><context name="c" value="&quot;c&quot; + value"/></run-job>'
  run 0 millrace run job.xml
  printf '%s\n' c1 1 c2 1 | is stdout
  has stderr 'depend on the contexts that it is given'
}

test_each_execution_of_a_child_learns_its_columns_anew() {
  mkdir in
  printf 'a\n1\n' >in/1.csv
  printf 'b,c\n2,3\n' >in/2.csv
  child show <<<'<context name="f"/><file-input-delimited id="r" file="${f}"/><file-output-json from="r" file="-"/>'
  job <<<'<file-list id="l" folder="in"/><run-job from="l" file="show.xml"><context name="f" value="path"/></run-job>'
  run 0 millrace run job.xml
  printf '%s\n' '{"a":"1"}' '{"b":"2","c":"3"}' | is stdout
}

test_a_job_may_call_itself_to_a_depth() {
  job <<END
<context name="n" type="int" default="3"/><branch id="test"/><trigger from="test" on="ok" if="context.n != 0" to="call"/>
<run-job id="call" file="job.xml"><context name="n" value="context.n - 1"/></run-job>
<java>System.out.println(context.n);</java>
END
  run 0 millrace run job.xml
  seq 0 3 | is stdout
  run 1 millrace run job.xml -c n=-1
  has stderr 'more than 100 deep'
  [ "$(wc -c <stderr)" -lt 20000 ]
}

test_check_finds_the_problems_of_a_child_and_of_the_call() {
  child inner <<<'<log-row from="nothing"/>'
  child middle <<<'<context name="day"/><run-job file="inner.xml"/><run-job file="inner.xml"/>'
  job <<<'<run-job file="middle.xml"/><run-job id="lost" file="absent.xml"/>'
  run 1 millrace check job.xml
  has stdout 'inner.xml:2: log_row_1: from: there is no step "nothing"' 'lost: absent.xml: cannot open'
  [ "$(wc -l <stdout)" = 2 ]
  child inner </dev/null
  job <<<'<run-job file="middle.xml"><context name="dy" value="1"/></run-job>'
  run 1 millrace check job.xml
  has stdout 'no context variable "dy". Did you mean "day"?'
}

test_the_failure_of_a_child_fails_its_caller_with_its_code() {
  child failing <<<'<die id="d" message="no luck" code="5"/>'
  job <<<'<run-job id="call" file="failing.xml"/><java>System.out.println(globalMap.get("call_CHILD_RETURN_CODE"));</java>'
  run 5 millrace run job.xml
  has stderr 'failing: d: no luck' 'call: Child job running failed'
  run 1 millrace run job.xml --set call.isolated=true
  run 0 millrace run job.xml --set call.on-failure=continue
  echo 5 | is stdout
}

test_the_first_turn_sees_a_row_whose_columns_came_from_a_header() {
  printf 'name\na\nb\n' >names.csv
  printf 'n\n1\n' | tee a.csv >b.csv
  job <<'END'
<file-input-delimited id="names" file="names.csv"/>
<trigger from="names" on="each" to="read"/>
<file-input-delimited id="read" file="${names.name}.csv"/>
<java from="read">System.out.println(names.name + n);</java>
END
  run_alike 0
  printf 'a1\nb1\n' | is stdout
}

run_tests
