#!/bin/bash
# Loading and dumping context variables.
# shellcheck disable=SC2016 source=tests/jobs.sh
. "$(dirname "$0")/../jobs.sh"

# load_and_dump: a job that loads in.csv, and then dumps.
load_and_dump() {
  job <<'END'
<context name="z" default="old"/><context name="n" type="int" default="1"/><context name="day" type="date" pattern="d.M.yyyy"/>
<file-input-delimited id="read" file="in.csv"><column name="key"/><column name="value"/></file-input-delimited>
<context-load id="load" from="read"/>
<context-dump id="dump"/><log-row from="dump"/>
END
}

test_what_is_loaded_is_dumped() {
  printf '%s\n' key,value 'day,3.2.2001' n, '#z,no' z,secret >in.csv
  load_and_dump
  run_alike 0
  printf '%s\n' 'z|secret' 'n|' 'day|3.2.2001' | is stdout
  run 0 millrace run job.xml --set dump.hide=z --set dump.null=none
  printf '%s\n' 'z|******' 'n|none' 'day|3.2.2001' | is stdout
  run 1 millrace run job.xml --set dump.hide=y
}

test_mistakes_fail_by_default() {
  load_and_dump
  printf '%s\n' key,value n,x >in.csv
  run_alike 1
  has stderr 'line 2' 'n: '
  printf '%s\n' key,value nn,2 >in.csv
  run_alike 1
  has stderr '"nn" is a new parameter'
  run 0 millrace run job.xml --set load.on-unknown=ignore
  has stdout 'nn|2'
  run 1 millrace run job.xml --set load.on-unknown=ignore --set load.on-missing=fail
  has stderr '"z" has not been set'
}

# two_layouts: the same record is one field by a.cpy, and two by b.cpy.
two_layouts() {
  rows x:7
  echo '       01 R. 05 WHOLE PIC X(11).' >a.cpy
  echo '       01 R. 05 NAME PIC X(8). 05 N PIC 9(3).' >b.cpy
}

test_a_layout_waits_for_the_context_that_names_it() {
  two_layouts
  job <<'END'
<context name="layout"/><context name="settings" default="b.properties"/>
<file-input-properties id="p" file="${settings}"/><context-load from="p"/>
<file-input-ebcdic id="read" file="in.dat" copybook="${layout}"/><log-row from="read"/>
<file-output-ebcdic from="read" file="out.dat" copybook="${layout}"/>
END
  echo layout=a.cpy >a.properties
  echo layout=b.cpy >b.properties
  run 0 millrace check job.xml
  has stdout 'were checked'
  run_alike 0 -c layout=a.cpy
  echo 'x|7' | is stdout
  is out.dat <in.dat
  : >none.properties
  run 1 millrace run job.xml -c settings=none.properties
  has stderr 'read: copybook: '
  mv job.xml child.xml
  job <<'END'
<file-list id="l" folder="." mask="?.properties"/>
<run-job from="l" file="child.xml"><context name="settings" value="name"/></run-job>
END
  run 0 millrace run job.xml
  printf '%s\n' 'x       007' 'x|7' | is stdout
}

test_a_layout_that_changes_too_late_is_an_error() {
  two_layouts
  job <<'END'
<context name="layout" default="a.cpy"/><loop id="twice" last="2"/><java id="change">context.layout = "b.cpy";</java>
<file-input-ebcdic id="read" file="in.dat" copybook="${layout}"/><log-row from="read"/>
<trigger from="twice" on="each" to="read"/><trigger from="read" on="subjob-ok" to="change"/>
END
  run 1 millrace run job.xml
  has stderr 'columns, which were fixed by then'
  run 0 millrace run job.xml -c layout=b.cpy
}

run_tests
