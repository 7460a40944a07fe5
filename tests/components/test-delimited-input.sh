#!/bin/bash
# file-input-delimited: its parameters, its messages, and files as people save them.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../jobs.sh"

TYPED='<column name="id" type="int"/><column name="full_name"/><column name="due" type="decimal" scale="2"/>'

# reading ATTRIBUTES [COLUMNS]: a job that prints in.csv as JSON. `file` may be among the attributes.
reading() {
  local file='file="in.csv"'
  [[ $1 != *file=* ]] || file=
  job <<END
<file-input-delimited id="read" $file $1>${2-$TYPED}</file-input-delimited>
<file-output-json from="read" file="-"/>
END
}

# clean TEXT: expects that in.csv with that text, as printf's %b reads it, gives the usual two rows.
clean() {
  printf '%b' "$1" >in.csv
  run 0 millrace run job.xml
  is stdout <<'END' || fail "for $1"
{"id":1,"full_name":"Zoë","due":1200.50}
{"id":2,"full_name":"Al","due":null}
END
}

# refused TEXT MESSAGE...
refused() {
  printf '%b' "$1" >in.csv
  run 1 millrace run job.xml
  has stderr "${@:2}"
}

test_files_as_people_save_them() {
  reading ''
  clean 'id,full_name,due\n1,Zoë,1200.50\n2,Al,\n'
  clean '\xEF\xBB\xBFid,full_name,due\r\n1,Zoë,1200.5\r\n2,Al,'
  clean 'id;full_name;due\r1;Zoë;1200.50\r2;Al;\r'
  clean 'id\tfull_name\tdue\r\r\n1.0\tZoë\t 1.2005e3 \r\r\n+2\tAl\t \r\r\n'
  clean 'sep=:\nid:full_name:due\n1:Zoë:1200.50\n2:Al:\n'
  clean '\n,,\n"Due",x, ID ,Full Name\n\n"1200.50",,"1","Zoë"\n,,,\n  \n"",,2,Al\n\n'
  clean 'id,full_name,due,\n1,Zoë,1200.50,\n2,Al,\n'
  clean 'id, full_name, due\n1, Zoë, 1200.50\n2, "Al", \n'
  has stderr 'dropped the spaces after separators'
  clean 'Debts, "by name\nMade;today;\n\nid;full_name;due\n1;Zoë;1200.50\n2;Al;\n'
  has stderr 'passed over 3 lines above the header'
  clean "$(printf 'id,full_name,due\n1,Zoë,1200.50\n2,Al,\n' | iconv -f UTF-8 -t UTF-16 | od -An -v -tx1 | tr -d '\n' | sed 's/ /\\x/g')"
}

test_what_is_in_doubt_names_the_parameter() {
  reading ''
  refused 'id;full_name;due\n1;a;1,50\n' 'line 2: due: "1,50" is not a decimal number' 'set decimal-separator=","'
  refused 'id;full_name;due\n1;a;1,500\n' 'thousands-separator=",", or decimal-separator=","'
  refused 'id;full_name;due\n1.000;a;1\n' 'thousands-separator="."'
  refused 'id,full_name,due\n1,a,n/a\n' 'set null="n/a"'
  refused 'id,full_name,due\n1,a,1.005\n' 'more digits after the point'
  refused 'id,full_name,due\n1,a,b,\n' 'line 2: the row has 4 cells, and the header has 3' 'long-rows="cut"'
  refused 'id,full_name,due\n1,a\n' 'short-rows="null"'
  refused 'id,full_name,due\n1,Zo\xEB,1\n' 'line 2: byte 5 (EB) is not UTF-8' 'encoding'
  refused 'i\0d\0,\0' 'UTF-16LE'
  refused 'id,fullname,due\n' 'line 1: the header has no column "full_name". Did you mean "fullname"?'
  refused '1,a,2\n' 'header="false"'
  refused 'id:full_name:due\n' 'another separator'
  refused 'id,ID,Full name,full-name,due\n' 'the column "full_name" twice'
  refused '1,a,2\nid,full_name,due\n' 'skip="1"'
  reading '' '<column name="d" type="date"/>'
  refused 'd\n5 Mar 2024\n2024/03/05\n05/03/2024\n' 'line 4' 'needs a pattern'
}

test_an_unclosed_quote_is_an_error_with_its_line() {
  local start='id,full_name,due\n1,"a\nb",1\n2,"c,2\n3,d,3\n'
  reading 'die-on-error="false"'
  refused "$start" 'line 4: a quote is not closed before the file ends'
  refused "${start}4,\"e\",4\n" 'line 4: a quote is not closed, or not where its cell ends'
  run_alike 1
  reading 'file="-" max-record-size="5000"'
  run 1 millrace run job.xml < <(printf '%b' "$start" && yes)
  has stderr 'line 4: a quote is not closed within 5000 bytes'
  run 1 millrace run job.xml </dev/zero
  has stderr 'line 1: the record is longer than 5000 bytes'
}

test_rejects_have_line_offset_and_text() {
  printf 'id,full_name,due\n1,"a\nb",1\n\nx,\xA4,2\n3,"c"d,3\n' >in.csv
  job <<END
<file-input-delimited id="read" file="in.csv" encoding="ISO-8859-15">$TYPED</file-input-delimited>
<map id="m" from="read.reject"><output name="o">
  <column name="column"/><column name="record"/><column name="offset"/><column name="original"/>
</output></map>
<log-row from="m"/>
END
  run_alike 0
  is stdout <<'END'
id|5|28|x,€,2
|6|34|3,"c"d,3
END
}

test_negatives_as_accountants_write_them() {
  reading ''
  refused 'id,full_name,due\n1,a,5.25-\n' '"5.25-" is not a decimal number' 'set negatives="accounting"'
  reading 'negatives="accounting" decimal-separator="," thousands-separator="."'
  printf 'id;full_name;due\n1-;(a);1.200,5-\n(2);b-;(5,25)\n−3;c;−0,5\n-4;d;7\n' >in.csv
  run_alike 0
  is stdout <<'END'
{"id":-1,"full_name":"(a)","due":-1200.50}
{"id":-2,"full_name":"b-","due":-5.25}
{"id":-3,"full_name":"c","due":-0.50}
{"id":-4,"full_name":"d","due":7.00}
END
  for cell in -5- '(-5)' '(+5)' '(5' '()' -; do refused "id;full_name;due\n1;a;$cell\n" "\"$cell\" is not"; done
}

test_parameters() {
  reading 'decimal-separator="," thousands-separator="." null="-" trim="both"'
  clean 'id;full_name;due\n1; Zoë ;1.200,5\n2;Al; - \n'
  refused 'id;full_name;due\n1;a;12.50\n' 'is not a number with the separators that are set'
  reading 'header="false" skip="2" footer="1" short-rows="null" long-rows="cut"'
  clean 'a "title\nx,y\n1,Zoë,1200.50,more\n2,Al\n\nTotal\n\n'
  reading 'header="false"'
  clean '1;Zoë;1200.50\n2;Al;\n'
  reading 'limit="2" separator="~|~" row-separator="@@" quote="" encoding="windows-1252"'
  clean 'id~|~full_name~|~due@@1~|~Zo\xEB~|~1200.50@@@@2~|~Al~|~@@bad'
  reading "quote=\"'\" escape=\"\\\""
  clean "id,full_name,due,x\n1,'Zoë',1200.50,'it\\\\'s, so'\n2,Al,,a\\\\,b\n"
}

test_empty_cells_and_rows() {
  printf 'a,b,c\n,,\n"",x,\n' >in.csv
  reading 'empty-rows="keep" empty="null"' \
    '<column name="a"/><column name="b" empty="text"/><column name="c" type="int" default="7"/>'
  run 0 millrace run job.xml
  is stdout <<'END'
{"a":null,"b":"","c":7}
{"a":null,"b":"x","c":7}
END
  reading '' '<column name="c" type="int" default="x"/>'
  run 1 millrace check job.xml
  cat stdout stderr | grep -q 'the default of c: "x" is not a whole number'
}

test_a_column_that_nothing_reads_is_still_checked() {
  printf 'a,b,c\n1,x,1\n2,xyz,1\n3,x,y\n' >in.csv
  job <<'END'
<file-input-delimited id="read" file="in.csv" die-on-error="false">
  <column name="a"/><column name="b" length="2"/><column name="c" type="int"/>
</file-input-delimited>
<map id="m" from="read"><output name="o"><column name="a"/></output></map>
<log-row from="m"/>
END
  run_alike 0
  is stdout <<<1
}

test_times_are_in_the_zone_of_the_job() {
  printf 't\n2024-07-01 12:00:00\n2024-01-01 12:00:00\n2024-03-31 02:30:00\n' >in.csv
  reading 'die-on-error="false"' '<column name="t" type="timestamp"/>'
  sed -i 's|<job |<job time-zone="Europe/Paris" |' job.xml
  run_alike 0
  has stdout 2024-07-01T12:00:00+02:00 2024-01-01T12:00:00+01:00
  has stderr 'line 4' 'skip that time'
}

test_an_offset_after_gmt_or_utc_lies_east_as_in_java() {
  printf 't\n2024-07-01 12:00:00\n' >in.csv
  for zone in GMT+1 UTC+01:00 +0100 Etc/GMT-1; do
    reading '' '<column name="t" type="timestamp"/>'
    sed -i "s|<job |<job time-zone='$zone' |" job.xml
    run_alike 0
    has stdout 2024-07-01T12:00:00+01:00
  done
}

test_each_file_has_its_own_header_and_footer() {
  printf 'id,full_name,due\n1,a,1\nend\n' >1.part
  printf 'due;id;full_name\r\n2;2;b\r\n3;3;c\r\nend' | gzip >2.part
  : >3.part
  printf 'id,full_name,due\n4,d,4\n5,e,5\nend\n' >4.part
  reading 'file="*.part" footer="1" limit="4"'
  run_alike 0
  cut -c 7 stdout | paste -s | is <(printf '1\t2\t3\t4\n')
}

test_a_long_footer_and_a_slow_pipe() {
  { echo n && seq 3000 && seq 5000 | tr -d 0-9; } >in.csv
  reading 'footer="1000"' '<column name="n" type="int"/>'
  run_alike 0
  seq 2000 | sed 's/.*/{"n":&}/' | is stdout
  reading 'file="-"' ''
  run 0 millrace run job.xml < <(for part in '\xEF' '\xBB\xBFa;b\r' '\n1;"x\r' '\n"' '"y"'; do printf '%b' "$part" && sleep 0.02; done)
  is stdout <<<'{"a":"1","b":"x\r\n\"y"}'
}

test_columns_come_from_the_header() {
  reading '' ''
  printf 'a, b;;c;c\n1,5;2;3;4\n6;7;8;9\n' >in.csv
  run_alike 0
  has stdout '{"a, b":"1,5","column2":"2","c":"3","c_2":"4"}'
  refused 'Sales, March\n\na;b;c\n1;2;3\n' 'If it is a title, set skip="2"'
  refused 'Sales,,\na,b,c\n1,2,3\n' 'set skip="1"'
  refused 'a,b;c\n1,2;3\n' 'the separator could be "," or ";"'
  refused 'a,b,\n1,2,3\n' 'line 2: cell 3 has no name'
  refused '' 'is empty'
  reading 'header="false"' ''
  printf '1|2\n' >in.csv
  run 0 millrace run job.xml
  is stdout <<<'{"column1":"1","column2":"2"}'
  reading 'file="*.part"' ''
  printf 'a,b\n1,2\n' >1.part
  printf 'b,a,c\n1,2,3\n' >2.part
  refused '' "2.part: line 1: the header has 3 columns, and the first file's had 2"
}

test_file_and_separator_are_evaluated_at_open() {
  printf '1#\n' >late.csv
  job <<'END'
<java id="first">globalMap.put("name", "late"); globalMap.put("mark", "#");</java>
<trigger from="first" on="subjob-ok" to="read"/>
<file-input-delimited id="read" file='${globalMap.get("name")}.csv' header="false" short-rows="null"
                      separator='${globalMap.get("mark")}' empty="null">
  <column name="a" length="100"/><column name="b"/><column name="c"/>
</file-input-delimited>
<file-output-json from="read" file="-"/>
END
  run 0 millrace run job.xml
  is stdout <<<'{"a":"1","b":null,"c":null}'
}

test_a_period_before_three_digits_is_in_doubt_among_semicolons() {
  reading ''
  printf 'id;full_name;due\n1;Ann;0.500\n2;Bo;1.200\n' >in.csv
  run 1 millrace run job.xml
  has stderr 'line 3: due: the period in "1.200" may group thousands'
  run 0 millrace run job.xml --set read.decimal-separator=.
  has stdout '"due":1.20'
  tr ';' , <in.csv >commas.csv
  run 0 millrace run job.xml --set read.file=commas.csv
  has stdout '"due":1.20'
}

run_tests
