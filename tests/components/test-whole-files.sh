#!/bin/bash
# The steps that read or write a file in one piece, and `format`.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../jobs.sh"

test_bytes_are_copied_as_they_are() {
  unhex 00 FF 0D 0A EF BB BF >in.bin
  job <<<'<file-input-raw id="in" file="in.bin" type="bytes"/><file-output-raw from="in" field="content" file="out.bin"/>'
  run 0 millrace run job.xml
  cmp in.bin out.bin
}

test_text_must_be_in_its_encoding() {
  printf 'a\n\351\n' >in.txt
  job <<<'<file-input-raw id="in" file="in.txt"/><file-output-raw from="in" field="content" file="-"/>'
  run 1 millrace run job.xml
  has stderr 'in.txt: byte 3 (E9) is not UTF-8'
  run 0 millrace run job.xml --set in.encoding=ISO-8859-1
  printf 'a\né\n' | is stdout
}

test_raw_output_joins_values_and_needs_one() {
  printf 'a,n\nx,1\nn/a,2\ny,3\n' >in.csv
  job <<<'<file-input-delimited id="in" file="in.csv" null="n/a"/><file-output-raw id="out" from="in" field="a" file="out.txt"/>'
  run 0 millrace run job.xml --set in.limit=0
  [ ! -e out.txt ]
  run_alike 0
  printf xy | is out.txt
}

# shellcheck disable=SC1003
test_properties_have_escapes_and_joined_lines() {
  printf '%s\r\n' '! note\' 'smile = \ud83d\ude00\t' 'long\' '  key : a\\' 'bare' 'a\=b=c=d' >in.properties
  job <<<'<file-input-properties id="in" file="in.properties"/><file-output-json from="in" file="-"/>'
  run_alike 0
  is stdout <<'END'
{"key":"smile","value":"😀\t"}
{"key":"longkey","value":"a\\"}
{"key":"bare","value":""}
{"key":"a=b","value":"c=d"}
END
  printf '%s\n' 'a=1' 'path=C:\users' >in.properties
  run 1 millrace run job.xml
  has stderr 'in.properties: line 2: \u is not followed'
  printf '[s]\nstray\n' >in.properties
  run 1 millrace run job.xml --set in.format=ini
  has stderr 'line 2: this is neither'
  printf '; note\r[s]\ra=1\r\n\rb=2\nstray' >in.properties
  run 1 millrace run job.xml --set in.format=ini
  has stderr 'line 6: this is neither'
}

test_format_spells_dates_and_numbers() {
  printf 'day,price,n\n2024-03-05,-1234.565,1000000\n,99999999999999999999.999,-100\n,,\n' >in.csv
  job <<'END'
<file-input-delimited id="in" file="in.csv" empty-rows="keep">
  <column name="day" type="date"/><column name="price" type="decimal"/><column name="n" type="int"/>
</file-input-delimited>
<format id="german" from="in" decimal-separator="," thousands-separator=".">
  <column name="day" pattern="dd.MM.yyyy"/><column name="price" round="2"/>
</format>
<log-row from="german"/>
END
  run_alike 0
  printf '%s\n' '05.03.2024|-1.234,57|1.000.000' '|100.000.000.000.000.000.000,00|-100' '||' | is stdout
  sed -i 's/name="price" round/name="n" round/' job.xml
  run 2 millrace run job.xml
  has stderr 'job.xml:6: german: round: n is no decimal'
}

run_tests
