#!/usr/bin/env bash
# Files of fixed widths, and whole lines.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../jobs.sh"

layout() {
  cat >layout.xml <<'END'
<schema>
  <column name="name" width="5"/>
  <column name="n" type="int" width="4" padding="0"/>
  <column name="price" type="decimal" scale="2" start="11" width="6" decimal-separator=","/>
  <column name="day" type="date" pattern="yyyyMMdd" width="8"/>
  <column name="code" width="4" align="center" padding="·" null="-"/>
</schema>
END
}

# reads COMPONENT ATTRIBUTE...: a job that prints the rows of in.txt, and the reasons for its rejects.
reads() {
  job <<END
<file-input-$1 id="read" file="in.txt" ${*:2}/>
<log-row from="read"/>
<map id="m" from="read.reject"><output name="o"><column name="record"/><column name="reason"/></output></map>
<log-row from="m"/>
END
}

# writes ATTRIBUTES COLUMNS: the same for a job that writes the rows of in.csv.
writes() {
  job <<END
<file-input-delimited id="read" file="in.csv" empty="null" empty-rows="keep">
  <column name="name"/><column name="n" type="int"/><column name="price" type="decimal"/>
  <column name="day" type="date"/><column name="code"/>
</file-input-delimited>
<file-output-positional id="write" from="read" $1>${2:-}</file-output-positional>
<map id="m" from="write.reject"><output name="o"><column name="reason"/></output></map>
<log-row from="m"/>
END
}

sample() {
  layout
  printf '%s\n' name,n,price,day,code Zoë,-7,1.5,2024-03-05,a Alice,1234,-99.99,1999-12-31,wxyz ,,,, >in.csv
}

test_values_are_padded_to_their_widths() {
  sample
  writes 'file="-" schema="layout.xml"'
  run_alike 0
  printf '%s\n' 'Zoë  -007   1,5020240305·a··' 'Alice1234 -99,9919991231wxyz' '                        ·-··' | is stdout
}

test_what_is_written_reads_back() {
  local pair
  sample
  for pair in '|' 'line-end="crlf" encoding="UTF-16"|' 'encoding="latin1"|encoding="latin1"' \
    'line-end="none"|record-length="28"' 'line-end="none" encoding="cp037"|record-length="28" encoding="cp037"'; do
    writes "file=\"in.txt\" schema=\"layout.xml\" ${pair%|*}"
    run 0 millrace run job.xml
    reads positional "schema=\"layout.xml\" ${pair#*|}"
    run_alike 0
    printf '%s\n' 'Zoë|-7|1.50|20240305|a' 'Alice|1234|-99.99|19991231|wxyz' '||||' | is stdout
  done
}

test_a_value_that_does_not_fit_is_a_bad_row() {
  layout
  printf '%s\n' name,n,price,day,code Joanna,,,, ,-1000,,, ,,1.234,, $'"a\nb",,,,' Renée,,,, >in.csv
  writes 'file="-" schema="layout.xml"'
  run_alike 0
  has stdout 'name: "Joanna" has 6 characters, but the width is 5' 'n: "-1000" has 5 characters' 1.234 \
    'name: "a\nb" holds a line break' 'Renée     '
  [ "$(wc -l <stdout)" = 5 ]
  writes 'file="-" unit="bytes"' '<column name="name" width="5"/><column name="code"/>'
  run_alike 0
  has stdout 'name: "Renée" has 6 bytes, but the width is 5'
}

test_a_layout_that_cannot_be_written_is_refused() {
  local attributes columns message
  while IFS='|' read -r attributes columns message; do
    writes "file=\"x\" $attributes" "$columns"
    run 2 millrace run job.xml
    has stderr "$message"
  done <<'END'
|<column name="nmae" width="1"/>|the input has no column "nmae"
|<column name="name"/><column name="n" width="1"/>|name needs a width
|<column name="name" width="3"/><column name="n" start="3" width="1"/>|starts before the column before it has ended
|<column name="n" type="date" width="8"/>|n is of type int, not date
|<column name="n" width="8" align="left" padding="0"/>|set align="right"
|<column name="name" width="2000000"/>|past the limit
line-end="none"|<column name="name"/>|since records have no line end
unit="bytes" encoding="Shift_JIS"|<column name="name"/>|only in UTF-8
END
}

test_lines_that_do_not_fit_the_layout_are_bad_rows() {
  echo '<schema><column name="k" width="2"/><column name="n" type="int" width="3"/></schema>' >layout.xml
  printf 'TITLE\r\nä   1\r\n\r\nb  1\r\nc   1x\r\nd   x\r\ne  -2   \r\nTOTAL\r\n  \r\n' >in.txt
  reads positional 'schema="layout.xml" skip="1" footer="1"'
  run_alike 0
  has stdout 'ä|1' '4|the text has 4 characters' '5|the text has 6 characters' '6|n: "x"' 'e|-2'
  [ "$(wc -l <stdout)" = 5 ]
}

test_records_without_line_ends() {
  echo '<schema><column name="k" width="3"/></schema>' >layout.xml
  reads positional 'schema="layout.xml" record-length="3"'
  seq 100 999 | sed 's/1/€/g' | tee expected | tr -d '\n' >in.txt
  echo >>in.txt
  run_alike 0
  is stdout <expected
  printf 'abcde' >in.txt
  run_alike 0
  has stdout abc 'the text has 2 characters'
}

test_whole_lines() {
  printf '\xEF\xBB\xBF a,"b \r\n\r\n\xFF\r\nlast' >in.txt
  reads lines
  run_alike 0
  sed -i 's/ is not UTF-8.*//' stdout
  printf '%s\n' ' a,"b ' '' '3|byte 1 (FF)' last | is stdout
  printf 'a\n\nb\n\nc\n' | gzip >in.txt
  reads lines 'skip-empty="true" limit="2"'
  run_alike 0
  printf '%s\n' a b | is stdout
}

run_tests
