#!/bin/bash
# Nested and grouped JSON, in columns and in files.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../../jobs.sh"

# orders STEPS: a job that reads four orders of two customers, who are not in order.
orders() {
  printf '%s\n' id,name,day,total 1,Ann,mon,1.50 '2,"B""o",mon,2.00' 1,Ann,tue, 1,Ann,mon,4.25 >in.csv
  job <<END
<file-input-delimited id="read" file="in.csv">
  <column name="id" type="int"/><column name="name"/><column name="day"/><column name="total" type="decimal"/>
</file-input-delimited>
$*
END
}

BY_DAY='<member column="name"/><member name="days" repeat="group"><member column="day"/>
  <member name="totals" column="total" repeat="row"/></member><member name="end" text="x"/>'

test_each_row_gains_an_object() {
  orders '<build-json-field id="flat" from="read" field="all"/>
    <build-json-field id="build" from="flat" field="name">
      <member name="who"><member column="id"/><member name="called" column="name"/></member>
      <member name="v" text="[1, true]" json="true"/><member name="none"/><member column="all" json="true"/>
    </build-json-field><log-row from="build"/>'
  run_alike 0
  sed -n 2p stdout >second
  is second <<'END'
2|{"who":{"id":2,"called":"B\"o"},"v":[1, true],"none":{},"all":{"id":2,"name":"B\"o","day":"mon","total":2.00}}|mon|2.00|{"id":2,"name":"B\"o","day":"mon","total":2.00}
END
}

test_groups_take_their_rows_wherever_they_are() {
  orders "<build-json-field id='build' from='read' field='json' by='id'>$BY_DAY</build-json-field><log-row from='build'/>"
  run_alike 0
  is stdout <<'END'
1|{"name":"Ann","days":[{"day":"mon","totals":[1.50,4.25]},{"day":"tue","totals":[null]}],"end":"x"}
2|{"name":"B\"o","days":[{"day":"mon","totals":[2.00]}],"end":"x"}
END
  run_alike 0 --set build.groups=adjacent
  is stdout <<'END'
1|{"name":"Ann","days":[{"day":"mon","totals":[1.50]}],"end":"x"}
2|{"name":"B\"o","days":[{"day":"mon","totals":[2.00]}],"end":"x"}
1|{"name":"Ann","days":[{"day":"tue","totals":[null]},{"day":"mon","totals":[4.25]}],"end":"x"}
END
}

test_outer_values_split_documents_unless_the_first_stands_for_all() {
  orders '<build-json-field id="build" from="read" field="json">
    <member column="day"/><member name="ids" column="id" repeat="row"/></build-json-field><log-row from="build"/>'
  run_alike 0
  printf '%s\n' '{"day":"mon","ids":[1,2,1]}' '{"day":"tue","ids":[1]}' | is stdout
  run_alike 0 --set build.outer-values=first
  echo '{"day":"mon","ids":[1,2,1,1]}' | is stdout
}

test_files_hold_groups() {
  orders "<file-output-json id='write' from='read' file='-'>$BY_DAY</file-output-json>"
  run_alike 0
  is stdout <<'END'
{"name":"Ann","days":[{"day":"mon","totals":[1.50,4.25]},{"day":"tue","totals":[null]}],"end":"x"}
{"name":"B\"o","days":[{"day":"mon","totals":[2.00]}],"end":"x"}
END
  mv stdout lines
  run_alike 0 --set write.format=array
  sed -e '1s/.*/[\n&,/' -e '$s/$/\n]/' lines | is stdout
  run 1 millrace run job.xml --set write.format=document
  has stderr 'outer-values="first"'
}

test_a_document_wraps_the_rows() {
  orders '<file-output-json id="write" from="read" file="out.json" line-breaks="false" escape-slashes="true">
    <member name="data" repeat="row"><member column="name"/></member></file-output-json>'
  printf 'id,name,day,total\n1,a/b€é\177,,\n2,c,,\n' >in.csv
  run 0 millrace run job.xml
  printf '%s' '{"data":[{"name":"a\/b\u20ACé\u007F"},{"name":"c"}]}' | is out.json
  # The second byte of ā is that of a control character, and here it follows a chunk that needs no escape.
  printf 'id,name,day,total\n1,a/āāāāāāāāāāāāāāāāāāāāxāāāāāāāāā€\302\205,,\n2,c,,\n' >in.csv
  run 0 millrace run job.xml
  printf '%s' '{"data":[{"name":"a\/āāāāāāāāāāāāāāāāāāāāxāāāāāāāāā\u20AC\u0085"},{"name":"c"}]}' | is out.json
  sed -i 2,3d in.csv
  run 0 millrace run job.xml
  printf '{"data":[]}' | is out.json
}

test_a_column_that_is_not_json_is_a_bad_row() {
  orders '<build-json-field id="build" from="read" field="j"><member column="name" json="true"/></build-json-field>'
  run 1 millrace run job.xml
  has stderr 'in.csv: line 2: name: not JSON: expected a value'
}

test_outlines_are_checked() {
  local members message
  while IFS='|' read -r members message; do
    orders "<build-json-field from='read' field='j'>$members</build-json-field>"
    run 2 millrace run job.xml
    has stderr "$message"
  done <<'END'
<member column="id"/><member name="id" text="1"/>|has the key "id" twice
<member text="1"/>|needs a name or a column
<member column="id"><member column="day"/></member>|both a value and members
<member column="id" repeat="row"/><member column="day" repeat="row"/>|two of its parts repeat
<member column="id" repeat="group"/>|a group needs something with repeat="row"
<member name="a" text="{" json="true"/>|not JSON
<member column="id" json="true"/>|only text or a string column
END
}

test_xml_becomes_json() {
  printf '%s\n' x '<r k="1" xmlns="urn:r"><a>1</a><b/><a type="number">2.50</a><c><d>"</d><d>[1]</d></c>t<!--c--></r>' '<r>' >in.csv
  job <<'END'
<file-input-delimited id="read" file="in.csv" quote=""/>
<xml-to-json id="convert" from="read" field="x" die-on-error="false"/>
<log-row from="convert"/>
END
  run_alike 0
  is stdout <<'END'
{"r":{"@k":"1","a":["1",{"@type":"number","#text":"2.50"}],"b":null,"c":{"d":["\"","[1]"]},"#text":"t"}}
END
  has stderr 'in.csv: line 3: x: '
  run 0 millrace run job.xml --set convert.convention=json-lib --set convert.root=drop --set convert.empty=array
  echo '{"@k":"1","a":["1",2.5],"b":[],"c":["\"",[1]],"#text":"t"}' | is stdout
}

test_groups_spill() {
  orders "<file-output-json id='write' from='read' file='out.jsonl'>$BY_DAY</file-output-json>"
  seq 300000 | awk 'BEGIN { print "id,name,day,total" } { print $1 ",n" $1 % 997 ",d" $1 % 7 "," $1 }' >in.csv
  run 0 millrace run job.xml
  mv out.jsonl held
  run 0 millrace run job.xml --memory 16M --report report.json
  cmp held out.jsonl
  grep -q '"spilled": [1-9]' report.json
  [ "$(wc -l <out.jsonl)" = 997 ]
}

run_tests
