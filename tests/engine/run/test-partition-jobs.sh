#!/bin/bash
# Whole jobs as partitions: what is refused, what the parts are called, and what an index is good for.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../../jobs.sh"

READ='<file-input-delimited id="read" file="in.csv"><column name="n" type="int"/></file-input-delimited>'
WRITE='<file-output-delimited id="write" from="read" file="out/{partition}.csv"/>'

numbers() { (echo n && seq "$1") >in.csv; }

# parts N ARGUMENT...: runs all the partitions of job.xml.
parts() {
  local k
  for k in $(seq "$1"); do run 0 millrace run job.xml --partition "$k/$1" "${@:2}"; done
}

# refused STEP REASON: of the steps on standard input.
refused() {
  job
  run 2 millrace run job.xml --partition 2/3
  has stderr "$1: the job cannot run in partitions" "$2"
  [ ! -e out ] || fail "$1 has written"
  run 1 millrace check job.xml --partition 2/3
  has stdout "$1: the job cannot run in partitions"
}

test_parts_sort_by_name_and_join() {
  numbers 7
  job <<<"$READ ${WRITE/\/>/ encoding=\"UTF-16\"\/>}"
  parts 12 --report 'report-{partition}'
  has report-02 '"exit_code": 0'
  cat out/* >joined
  [ "$(cd out && echo *)" = "$(seq -f %02g.csv 12 | xargs)" ]
  run 0 millrace run job.xml
  cmp joined out/1.csv
}

test_each_document_is_whole() {
  numbers 4
  job <<E
$READ
<file-output-json from="read" file="{partition}.json" line-breaks="false"/>
<file-output-xml from="read" file="{partition}.xml" line-breaks="false" declaration="false"/>
<file-output-parquet from="read" file="{partition}.parquet"/>
<file-output-excel from="read" file="{partition}.xlsx"/>
E
  parts 2
  [ "$(cat 1.json 2.json)" = '[{"n":1},{"n":2}][{"n":3},{"n":4}]' ]
  has 2.xml '<rows><row><n>3</n></row><row><n>4</n></row></rows>'
  [ "$(head -qc 4 1.parquet 2.parquet)$(head -qc 2 1.xlsx 2.xlsx)" = PAR1PAR1PKPK ]
}

test_the_header_outlasts_an_empty_first_share() {
  numbers 2
  job <<<"$READ ${WRITE/\/>/ if-empty=\"remove\"\/>}"
  parts 6
  cat out/* | is in.csv
}

test_a_column_of_that_name_still_names_files() {
  printf 'partition\na\n' >in.csv
  job <<<"<file-input-delimited id=\"read\" file=\"in.csv\"/> $WRITE"
  run 0 millrace run job.xml
  is out/a.csv <in.csv
}

test_a_lookup_is_read_whole_and_written_once() {
  numbers 4
  printf 'id,name\n1,one\nx,bad\n4,four\n' >names.csv
  job <<E
<file-input-delimited id="names" file="names.csv">
  <column name="id" type="int"/><column name="name"/>
</file-input-delimited>
$READ
<map id="map" from="read"><lookup from="names"><key column="id" value="n"/></lookup>
  <output name="out"><column name="name" value="n + names.name"/></output></map>
<file-output-delimited from="map" file="out/{partition}.csv"/>
<file-output-delimited from="names.reject" file="bad.csv"/>
<file-output-json from="names" file="names.jsonl" append="true"/>
E
  parts 3
  printf 'name\n1one\n2null\n3null\n4four\n' | is <(cat out/*)
  [ "$(grep -c bad bad.csv) $(wc -l <names.jsonl)" = '1 2' ]
}

test_contexts_may_be_loaded_first() {
  numbers 4
  printf 'key,value\ndata,in.csv\n' >settings.csv
  job <<E
<context name="data" default="none"/>
<file-input-delimited id="settings" file="settings.csv">
  <column name="key"/><column name="value"/>
</file-input-delimited>
<context-load from="settings"/>
${READ/in.csv/\$\{data\}} $WRITE
<trigger from="settings" on="subjob-ok" to="read"/>
E
  parts 2
  cat out/* | is in.csv
}

test_a_share_of_only_bad_records_is_no_failure() {
  printf 'n\n1\n2\nx\ny\n' >in.csv
  job <<<"${READ/file=/die-on-error=\"false\" file=} $WRITE"
  parts 2
  has stderr 'no record of this share is good'
}

test_steps_that_need_all_rows_are_refused() {
  local step reason
  numbers 4
  while IFS='|' read -r step reason; do
    refused step "$reason" <<<"$READ $step ${WRITE/\"read\"/\"step\"}"
  done <<'E'
<sort id="step" from="read" by="n"/>|all the rows together
<aggregate id="step" from="read"><column name="c" function="count"/></aggregate>|all the rows together
<unique id="step" from="read" by="n"/>|all the rows together
<sample id="step" from="read" every="2"/>|the rows before it
<filter id="step" from="read" condition='Numeric.sequence("s", 1, 1) > 1'/>|sequence
<filter id="step" from="read" condition='globalMap.put("a", n) == null'/>|sets a variable
<map id="step" from="read"><variable name="v" type="int" value="v + n"/><output name="out"/></map>|rows before it
<java-flex id="step" from="read"><end>int a = 1;</end></java-flex>|after the last row
<filter id="step" from="read" condition="n > 1" max-rejects="3"/>|max-rejects
E
}

test_effects_that_cannot_be_split_are_refused() {
  numbers 4
  refused write append <<<"$READ ${WRITE/\/>/ append=\"true\"\/>}"
  refused write split-rows <<<"$READ ${WRITE/\/>/ split-rows=\"2\"\/>}"
  refused write 'still have to read' <<<"$READ ${WRITE/out\/\{partition\}/in}"
  refused write 'still have to read' <<<"${READ/in.csv/*.csv} ${WRITE/out\//}"
  refused load table-action <<E
$READ <database-output id="load" from="read" url="sqlite:out" table="t" table-action="truncate"/>
E
  refused touch 'would repeat' <<<"<file-touch id=\"touch\" file=\"out\"/> $READ $WRITE"
  refused told 'may run after' <<E
$READ $WRITE <assert id="told" that='\${globalMap.get("read_NB_LINE").equals(4)}'/>
E
}

test_sources_that_cannot_be_split_are_refused() {
  mkfifo pipe
  refused read 'standard input' <<<"${READ/in.csv/-} $WRITE"
  refused read pipe <<<"${READ/in.csv/pipe} $WRITE"
  refused read 'kind of input' <<E
<generate-rows id="read" count="3"><column name="n" value="1"/></generate-rows> $WRITE
E
}

test_columns_that_come_from_the_file_delay_no_refusal() {
  numbers 4
  refused step 'the rows before it' <<E
<file-input-delimited id="read" file="in.csv"/> <sample id="step" from="read" every="2"/>
${WRITE/\"read\"/\"step\"}
E
}

test_a_control_total_is_refused() {
  printf '       %s.\n' '01 L' '05 A PIC 9' '01 T' '05 C PIC 9' >r.cpy
  refused read 'control total' <<E
<file-input-ebcdic id="read" file="in.dat" copybook="r.cpy">
  <output name="line" record="L"/><output name="tail" record="T" position="last"/>
  <check field="T.C" count="L"/>
</file-input-ebcdic>
E
}

test_one_share_does_not_replace_another() {
  numbers 4
  job <<<"$READ ${WRITE/\{partition\}/all}"
  run 0 millrace run job.xml --partition 1/2
  run 0 millrace run job.xml --partition 1/2
  run 1 millrace run job.xml --partition 2/2
  has stderr 'holds partition 1/2' '{partition}'
  printf 'n\n1\n2\n' | is out/all.csv
  run 0 millrace run job.xml --partition 2/3
  run 0 millrace run job.xml
  is out/all.csv <in.csv
}

test_nor_where_the_mark_is_beside_the_file() {
  numbers 4
  job <<<"$READ ${WRITE/\{partition\}/all}"
  mkdir out
  touch -d @1 out/all.csv
  printf '1/2 0 1000000' >out/.all.csv.partition
  run 1 millrace run job.xml --partition 2/2
  touch out/all.csv
  run 0 millrace run job.xml --partition 2/2
}

test_of_partitions_that_race_one_wins() {
  local k name
  (echo n && seq 800 | sed 's/.*/1/') >in.csv
  for name in all '{n}'; do
    job <<<"$READ ${WRITE/\{partition\}/$name}"
    run 0 millrace run job.xml
    for k in $(seq 8); do millrace run job.xml -q --partition "$k/8" 2>>lost && echo "$k" >>won & done
    wait
    [ "$(wc -l <won) $(grep -c 'holds partition' lost)" = '1 7' ]
    [ ! -e out/.millrace-lock ]
    rm won lost
  done
}

test_an_index_is_only_for_what_it_was_made_of() {
  numbers 4
  job <<<"$READ $WRITE"
  run 0 millrace run job.xml --write-index index --partitions 2
  [ ! -e out ]
  run 1 millrace run job.xml --index index --partition 1/3
  has stderr 'for 2 partitions, not for 3'
  run 1 millrace run job.xml --index index --partition 1/2 --set read.quote=
  has stderr 'other parameters'
  cp -p in.csv other.csv
  run 1 millrace run job.xml --index index --partition 1/2 --set read.file=other.csv
  has stderr 'of another file'
  head -c -1 index >short
  run 1 millrace run job.xml --index short --partition 1/2
  has stderr 'the index is damaged'
  sed '1s/1$/2/' index >later
  run 1 millrace run job.xml --index later --partition 1/2
  has stderr 'another version'
  touch -d yesterday in.csv
  run 1 millrace run job.xml --index index --partition 1/2
  has stderr 'in.csv: has changed since the index was made'
}

test_an_index_spares_reading_the_earlier_shares() {
  numbers 300000
  job <<<"$READ $WRITE"
  run 0 millrace run job.xml --write-index index --partitions 2
  run 0 millrace run job.xml --partition 2/2
  mv out/2.csv expected
  cp -p in.csv before
  printf '\n"' | dd of=in.csv bs=1 seek=500000 conv=notrunc status=none
  touch -r before in.csv
  run 0 millrace run job.xml --partition 2/2 --index index
  is out/2.csv <expected
}

test_wrong_usage() {
  local options
  numbers 1
  job <<<"$READ $WRITE"
  for options in '--partition 0/2' '--partition 3/2' '--partition 2' '--partitions 2' '--write-index i' \
    '--index in.csv' '--write-index in.csv --partitions 2'; do
    # shellcheck disable=SC2086
    run 2 millrace run job.xml $options
  done
}

test_a_folder_that_spark_has_left_is_its_parts() {
  mkdir 'a[1]'
  printf 'n\n2\n' >'a[1]/part-00001.csv'
  printf 'n\n1\n' >'a[1]/part-00000.csv'
  job <<<"${READ/in.csv/a[1]} $WRITE"
  run 1 millrace run job.xml
  touch 'a[1]/_SUCCESS'
  run 0 millrace run job.xml
  printf 'n\n1\n2\n' | is out/1.csv
}

run_tests
