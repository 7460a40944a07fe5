#!/bin/bash
# The XSD against the engine's own checks. tests/talend.py holds every imported job against it too.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../jobs.sh"

validate() { xmllint --noout --schema "$(dirname "$MILLRACE")/millrace.xsd" "$@"; }

ROWS='<generate-rows id="rows" count="1"><column name="n" value="1"/></generate-rows>'

test_every_example_is_valid() {
  mapfile -t jobs < <(grep -rlE --include='*.xml' '<(job|schema)\b' "$SOURCE/examples" "$SOURCE/tests/bench")
  [ "${#jobs[@]}" -ge 20 ]
  run 0 validate "${jobs[@]}"
}

test_a_printed_job_is_valid() {
  cp "$SOURCE"/examples/overdrawn-accounts/accounts.* .
  millrace decode accounts.dat --copybook accounts.cpy --rejects bad.csv --skip-when 'BALANCE < 0' --print-job >job.xml
  run 0 validate job.xml
}

test_what_the_engine_takes_is_valid() {
  local steps
  echo '<schema><column name="a" type="int" picture="9"/></schema>' >shared.xml
  run 0 validate shared.xml
  while read -r steps; do
    printf '%s%b' "$ROWS" "$steps" | job
    run 0 millrace check job.xml
    run 0 validate job.xml
  done <<'XML'
<log-row from="rows" mode="TABLE" print-name="True"/>
<context name="m" default="table"/><log-row from="rows" mode="${m}"/>
<context name="c" default="1"/><generate-rows count="1${c}"><column name="n" value="1"/></generate-rows>
<log-row from="rows">\n</log-row>
<java>int i = 1;</java><java code="int i = 1;"/>
<file-input-delimited file="a.csv" schema="shared.xml"/>
<layout><at step="rows" x="-5" y="0"/></layout><note text="A word."/>
<log-row from="rows" xmlns:my="urn:example" my:colour="red"/>
XML
}

test_a_job_may_name_the_xsd() {
  echo "<job xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance' xsi:noNamespaceSchemaLocation='m.xsd'>$ROWS</job>" >job.xml
  run 0 millrace check job.xml
  run 0 validate job.xml
}

test_a_mistake_is_not_valid() {
  local culprit steps
  while read -r culprit steps; do
    job <<<"$ROWS$steps"
    run 1 millrace check job.xml
    run 3 validate job.xml
    has stderr "$culprit"
  done <<'XML'
'logrow'     <logrow from="rows"/>
'mood'       <log-row from="rows" mood="table"/>
'round'      <log-row from="rows" mode="round"/>
'yes'        <log-row from="rows" print-name="yes"/>
'from'       <log-row/>
'from'       <file-input-delimited from="rows" file="a.csv"/>
'condition'  <filter from="rows"/>
'many'       <generate-rows count="many"><column name="n" value="1"/></generate-rows>
'-1'         <generate-rows count="-1"><column name="n" value="1"/></generate-rows>
'integer'    <file-input-delimited file="a.csv"><column name="a" type="integer"/></file-input-delimited>
'colum'      <file-input-delimited file="a.csv"><colum name="a"/></file-input-delimited>
'words'      <log-row from="rows">words</log-row>
'rows'       <log-row id="rows" from="rows"/>
'done'       <java id="j">int i;</java><trigger from="rows" on="done" to="j"/>
'map'        <map from="rows"/>
XML
}

run_tests
