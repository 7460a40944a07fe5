#!/bin/bash
# millrace encode, on layouts whose bytes are spelled out here.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../../../tap.sh"

copybook() { printf '       %s.\n' "$@" >r.cpy; }

encode() { millrace encode - --copybook r.cpy --quiet "$@"; }

# gives HEX OPTION...: standard input encodes as those bytes.
gives() { encode "${@:2}" | od -An -v -tx1 | is <(unhex "$1" | od -An -v -tx1); }

# returns OPTION...: standard input encodes, and decodes as it was.
returns() {
  tee in.jsonl | encode -o out.dat "$@"
  millrace decode out.dat --copybook r.cpy --quiet "$@" | is in.jsonl
}

# refuses OPTION...: each line of standard input is JSON, a bar, and why that is a bad row.
refuses() {
  local line reason
  while IFS='|' read -r line reason; do
    run 1 encode -o refused.dat "$@" <<<"$line"
    has stderr "$reason"
    [ ! -e refused.dat ]
  done
}

test_each_coding() {
  copybook '01 R' '05 T PIC X(4)' '05 Z PIC S9(3)V9' '05 P PIC S9(4) COMP-3' '05 B PIC S9(4) COMP' \
    '05 E PIC -ZZ9.9' '05 F COMP-1'
  gives 'C1 51 40 40  F0 F1 F2 D5  00 04 2C  FF FE  60 40 40 F1 4B F5  C2 76 A0 00' \
    <<<'{"T":"Aé","Z":-12.5,"P":42,"B":-2,"E":-1.5,"F":-118.625}'
  gives '41 20 20 20  30 30 31 7B  20 20 20  02 00  20 20 20 30 2E 30  00 00 00 00' --encoding ASCII --byte-order little \
    <<<'{"f":0,"e":"0","b":2,"p":null,"z":1,"t":"A"}'
}

test_a_name_that_promises_compression_is_kept_to() {
  copybook '01 R' '05 T PIC X(2)'
  echo '{"T":"AB"}' >in.jsonl
  encode -o out.dat.gz --record-format blocked <in.jsonl
  gunzip <out.dat.gz | cmp - <(encode --record-format blocked <in.jsonl)
  encode -o out.dat.zst <in.jsonl
  zstd -dq <out.dat.zst | cmp - <(unhex 'C1 C2')
  encode -o plain.gz --compression none <in.jsonl
  cmp plain.gz <(unhex 'C1 C2')
}

test_nothing_is_cut_rounded_lost_or_made_up() {
  copybook '01 R' '05 NAME PIC X(2)' '05 N PIC 9V9' '05 B PIC S9(4) COMP'
  refuses <<'END'
{"NAME":"abc","N":1,"B":1}|NAME (X(2)) cannot hold "abc"
{"NAME":"€","N":1,"B":1}|IBM037 has no "€" (U+20AC)
{"NAME":"a","N":10,"B":1}|too many digits
{"NAME":"a","N":1.25,"B":1}|too many decimal places
{"NAME":"a","N":-1,"B":1}|the picture has no sign
{"NAME":"a","N":1,"B":32768}|too many digits
{"NAME":"a","N":1,"B":null}|it must have a value
{"NAME":"a","N":1}|B: the key is missing
{"NAME":"a","N":1,"B":1,"NAEM":"b"}|Did you mean "NAME"?
{"NAME":"a","N":1,"B":1,"name":"b"}|the key is there twice
{"NAME":["a"],"N":1,"B":1}|expected a single value
END
  gives '4040 F0F0 0000' --never-set zero <<<'{"NAME":null,"N":null,"B":null}'
  gives '4040 4040 4040' --blank-binary never-set <<<'{"NAME":null,"N":null,"B":null}'
}

test_filler_and_slack() {
  copybook '01 R' '05 A PIC X' '05 B PIC 9(4) COMP SYNC' '05 FILLER PIC X(2)' '05 FILLER PIC S9(3) COMP-3' \
    '05 FILLER PIC N' '05 FILLER OCCURS 2' '10 C PIC X' '10 FILLER PIC 9' '10 D PIC X'
  gives 'C1 00 0001 4040 0000 0020 C240C4 C340C5' <<<'{"A":"A","B":1,"C":["B","C"],"D":["D","E"]}'
  refuses <<'END'
{"A":"A","B":1,"C":["B","C"],"D":["D"]}|different numbers of entries
{"A":"A","B":1,"C":["B"],"D":["D"]}|has 1 entries, but must have 2
{"A":"A","B":1,"C":["B","C","D"],"D":[]}|more than 2 entries
END
  copybook '01 R' '05 A PIC X' '05 FILLER PIC X' '05 FILLER PIC 9 COMP-3'
  returns --keep-fillers <<<'{"A":"A","FILLER":"x","FILLER_2":"7F"}'
}

test_tables_that_depend_on_a_count() {
  copybook '01 R' '05 N PIC 9' '05 T OCCURS 0 TO 3 DEPENDING ON N' '10 M PIC 9' \
    '10 U PIC X OCCURS 1 TO 2 DEPENDING ON M' '05 Z PIC X'
  rows='{"T":[{"U":["A"]},{"M":2,"U":["B","C"]}],"Z":"Z"}
{"N":0,"T":[],"Z":"Y"}'
  gives '000B0000 F2 F1C1 F2C2C3 E9  00060000 F0 E8' --record-format rdw <<<"$rows"
  gives 'F2 F1C1 F2C2C3 E9 40404040  F0 E8 404040404040404040' <<<"$rows"
  gives 'F2 F1C140 F2C2C3 404040 E9  F0 404040404040404040 E8' --tables full <<<"$rows"
  refuses <<'END'
{"N":2,"T":[{"U":["A"]}],"Z":""}|N says that T has 2 entries, but it has 1
{"T":[{"U":[]}],"Z":""}|U has 0 entries, but must have 1 to 2
{"T":[null],"Z":""}|cannot be null
END
}

test_tables_that_share_a_count() {
  copybook '01 R' '05 N PIC 9' '05 T PIC X OCCURS 0 TO 2 DEPENDING ON N' '05 U PIC 9 OCCURS 0 TO 2 DEPENDING ON N'
  gives 'F1C1F7' --record-format content <<<'{"T":["A"],"U":[7]}'
  refuses <<<'{"T":["A"],"U":[]}|N says that U has 1 entries, but it has 0'
}

test_redefines_without_rules() {
  copybook '01 R' '05 A' '10 A1 PIC X(2)' '10 A2 PIC 9(4) COMP' '05 B REDEFINES A' '10 B1 PIC 9(4) COMP' \
    '10 B2 PIC X(2)' '05 C REDEFINES A PIC S9(3)'
  gives 'F1F2D340' <<<'{"C":-123}'
  gives '0001C140' <<<'{"B":{"B1":1,"B2":"A"}}'
  # Each branch alone would pad its text with a space, where the other needs a low-value.
  returns <<<'{"A":{"A1":"A","A2":49664},"B":{"B1":49408,"B2":"B"},"C":null}'
  gives 'F1F2F3F4' <<<'{"A":{"A1":"12","A2":62452},"C":123}'
  refuses <<'END'
{"B":{"B1":1,"B2":"A"},"C":5}|the items that share its bytes by REDEFINES
{}|neither A nor anything that redefines it
END
}

shapes() {
  copybook '01 R' '05 KIND PIC X' '05 BODY PIC X(4)' '05 DOT REDEFINES BODY PIC 9' '05 LINE-OF REDEFINES BODY' \
    '10 LEN PIC 9(2)'
  rules=(--when 'DOT: KIND == "D"' --when 'LINE-OF: KIND == "L"')
}

test_redefines_with_rules() {
  shapes
  rows='{"KIND":"D","DOT":7}
{"KIND":"L","LINE-OF":{"LEN":12}}
{"KIND":"D","DOT":null}'
  gives 'C4F7 D3F1F2 C440' --record-format content "${rules[@]}" <<<"$rows"
  returns "${rules[@]}" --record-format content <<<"$rows"
  returns "${rules[@]}" --type-column TYPE <<<'{"TYPE":"DOT","KIND":"D","DOT":7}'
  refuses "${rules[@]}" <<'END'
{"KIND":"L","DOT":7}|the row is DOT, but by the rules it would be read as LINE-OF
{"KIND":"X","DOT":7}|no rule says which branch
{"KIND":"D","DOT":7,"LINE-OF":{"LEN":12}}|one branch of BODY applies
END
}

test_rules_in_a_table() {
  copybook '01 R' '05 T OCCURS 2' '10 K PIC X' '10 A PIC 9' '10 B REDEFINES A PIC X'
  rules=(--when 'A: K == "A"' --when 'B: K == "B"')
  returns "${rules[@]}" <<<'{"T":[{"K":"B","B":"x"},{"K":"A","A":1}]}'
  refuses "${rules[@]}" <<<'{"T":[{"K":"A","A":1},{"K":"A","B":"1"}]}|the row is B, but by the rules it would be read as A'
}

test_types_told_by_their_keys() {
  copybook '01 HEAD' '05 H PIC X' '01 ITEM' '05 I PIC 9(2)' '05 J PIC X'
  gives '00050000C1 00070000F0F1C2' --record-format rdw <<<$'{"H":"A"}\n{"J":"B","I":1}'
  gives 'C14040' --record HEAD --record-length 3 <<<'{"H":"A"}'
  refuses <<'END'
{"H":"A","I":1,"J":"B"}|values of both HEAD and ITEM
{"I":1}|J: the key is missing
{}|no type of record
END
}

twins() {
  copybook '01 SMALL' '05 K PIC X' '05 V PIC 9' '01 LARGE' '05 K PIC X' '05 V PIC S9(3) COMP-3' \
    '01 NOTE' '05 K PIC X' '05 V PIC X(2)' '05 W PIC X'
  rules=(--when 'SMALL: K == "S"' --when 'LARGE: K == "L"' --when 'NOTE: byteAt(0) == 213')
}

test_types_with_the_same_keys() {
  twins
  rows='{"K":"L","V":1}
{"K":"N","V":"ab","W":"c"}
{"K":"S","V":2}'
  gives 'D3001C D5818283 E2F2' --record-format content "${rules[@]}" <<<"$rows"
  returns "${rules[@]}" <<<"$rows"
  gives 'E7001C' --record-format content --type-column T <<<'{"T":"large","K":"X","V":1}'
  refuses <<<'{"K":"S","V":1}|may be SMALL or LARGE'
  refuses "${rules[@]}" <<<'{"K":"S","V":10}|too many digits'
  refuses "${rules[@]}" --type-column T <<'END'
{"T":"LARGE","K":"S","V":1}|would be read as SMALL
{"T":"NOTE","K":"S","V":1}|but the row has the values of SMALL
{"T":"HUGE","K":"S","V":1}|no type of record
END
}

test_header_and_trailer() {
  copybook '01 HEAD' '05 N PIC 9' '01 ITEM' '05 X PIC X' '01 TAIL' '05 N PIC 9 COMP-3'
  rules=(--first HEAD --last TAIL)
  for size in 1 2 100; do
    gives 'F1 C1 C2 2F' "${rules[@]}" --batch-rows $size <<<$'{"N":1}\n{"X":"A"}\n{"X":"B"}\n{"N":2}'
  done
  run 1 encode "${rules[@]}" <<<$'{"X":"A"}\n{"N":2}'
  has stderr 'line 1: ITEM cannot stand here'
  run 1 encode "${rules[@]}" <<<$'{"N":1}\n{"N":2}\n{"X":"A"}'
  has stderr 'line 3' "can only be the file's last"
  run 1 encode "${rules[@]}" <<<$'{"N":1}\n{"X":"A"}'
  has stderr 'cannot end with its last record'
  run 1 encode "${rules[@]}" </dev/null
  has stderr 'HEAD is missing'
}

test_nested_children() {
  copybook '01 FIRM' '05 K PIC X' '05 F PIC X' '01 DEPT' '05 K PIC X' '05 D PIC 9' '01 STAFF' '05 K PIC X' '05 S PIC X(2)'
  rules=(--when 'FIRM: K == "F"' --when 'DEPT: K == "D"' --when 'STAFF: K == "S"' --parent DEPT=FIRM --parent STAFF=DEPT)
  rows='{"K":"F","F":"a","DEPT":[{"K":"D","D":1,"STAFF":[{"K":"S","S":"x"},{"K":"S","S":"y"}]},{"K":"D","D":2,"STAFF":[]}]}
{"K":"F","F":"b","DEPT":[]}'
  returns "${rules[@]}" <<<"$rows"
  encode "${rules[@]}" --encoding ASCII --record-format text <<<"$rows" | is <(printf '%s\n' Fa D1 'Sx ' 'Sy ' D2 Fb)
  typed='{"T":"FIRM","K":"F","F":"a","DEPT":[{"T":"DEPT","K":"D","D":1,"STAFF":[{"T":"STAFF","K":"S","S":"x"}]}]}'
  returns "${rules[@]}" --type-column T <<<"$typed"
  refuses "${rules[@]}" --type-column T <<<"${typed/\"STAFF\",/\"FIRM\",}|STAFF number 1: T is \"FIRM\""

  # Whatever is wrong with a child, none of its family is written.
  for child in '"long"' '"\n"'; do
    encode "${rules[@]}" --encoding ASCII --record-format text --rejects bad.jsonl <<<"${rows/\"y\"/$child}" | is <(echo Fb)
  done
}

test_both_kinds_of_bad_row_go_to_one_file() {
  copybook '01 R' '05 N PIC 9'
  rows=$'{"N":1}\n{"N":22}\nnonsense\n{"N":44}\n{"N":5}'
  for size in 1 100; do
    gives 'F1 F5' --rejects bad.csv --batch-rows $size <<<"$rows"
    grep -oE '(read|write),N?,[a-z ]*,[0-9]' bad.csv | is <(printf '%s\n' 'write,N,standard input,2' 'read,,standard input,3' 'write,N,standard input,4')
  done
  run 1 encode --rejects bad.csv --max-rejects 1 <<<"$rows"
  run 1 encode --rejects bad.csv <<<'{"N":22}'
  has stderr 'no record is good'
}

test_short_rows_of_long_records_take_little_memory() {
  copybook '01 R' '05 N PIC 9' '05 FILLER PIC X(999999)'
  printf '{"N":1}\n%.0s' {1..1000} | encode --threads 2 --report report.json | wc -c | is <(echo 1000000000)
  [ "$(sed -E 's/.*"peak_memory": ([0-9]+).*/\1/;q' report.json)" -lt 500000000 ]
}

test_the_printed_job_runs() {
  shapes
  echo '{"kind":"D","dot":7}' >in.jsonl
  millrace encode in.jsonl --copybook r.cpy "${rules[@]}" --names snake -o out.dat --rejects bad.jsonl --print-job >job.xml
  [ ! -e out.dat ]
  run 0 millrace run job.xml
  cmp out.dat <(unhex C4F7404040)
}

# through_flat_columns COLUMNS ELEMENTS: runs standard input, flat JSON Lines, through file-output-ebcdic.
through_flat_columns() {
  cat >job.xml <<END
<job name="flat" format="1">
  <file-input-json id="read" file="-">$1</file-input-json>
  <file-output-ebcdic from="read" file="out.dat" copybook="r.cpy" record-format="content">$2</file-output-ebcdic>
</job>
END
  run "${3:-0}" millrace run job.xml
}

columns() { printf '<column name="%s"/>' "$@"; }

test_flat_columns() {
  copybook '01 R' '05 HOME' '10 CITY PIC X' '05 WORK' '10 CITY PIC X' '05 N PIC 9' \
    '05 T OCCURS 0 TO 2 DEPENDING ON N' '10 AMT PIC 9 OCCURS 2'
  through_flat_columns "$(columns home_city work_city amt_1_1 amt_2_1 amt_2_2 spare)<column name='amt_1_2' type='int'/>" '' <<'END'
{"home_city":"A","work_city":"B","amt_1_1":"1","amt_1_2":2,"amt_2_1":"","spare":"x"}
{"home_city":"C","amt_2_2":"4"}
END
  cmp out.dat <(unhex C1C2 F1 F1F2 C340 F2 4040 40F4)
  has stderr 'not written: spare'
  through_flat_columns "$(columns home_city work_city amt_1_1 amt_1_2 amt_2_1)" '' 2
  has stderr 'no column for AMT_2_2'
}

test_flat_columns_of_several_types() {
  copybook '01 A' '05 K PIC X' '05 X PIC 9' '01 B' '05 K PIC X' '05 Y PIC X' '05 Z REDEFINES Y PIC 9'
  through_flat_columns "$(columns K X Y Z)" '' <<<$'{"K":"a","X":"1"}\n{"K":"b","Z":"2"}\n{"K":"b","Y":"y"}'
  cmp out.dat <(unhex 81F1 82F2 82A8)
  through_flat_columns "$(columns K X Y Z)" '' 1 <<<'{"K":"a","X":"1","Y":"y"}'
  has stderr "no type of record has a field for each of the row's values"
}

test_dates() {
  copybook '01 R' '05 A PIC 9(8) COMP-3' '05 B PIC X(10)'
  dates='<column name="A" type="date"/><column name="B" type="date"/>'
  row='{"A":"2024-03-05","B":"2024-03-05"}'
  through_flat_columns "$dates" '<field name="A" type="date" pattern="ddMMyyyy"/>' <<<"$row"
  cmp out.dat <(unhex 005032024F && ebcdic 2024-03-05)
  through_flat_columns "$dates" '' 2 <<<"$row"
  has stderr 'needs a pattern'
}

test_a_date_leaves_as_iso_and_returns_by_its_pattern() {
  copybook '01 R' '05 A PIC 9(8)'
  ebcdic 05032024 >in.dat
  run 0 millrace decode in.dat --copybook r.cpy --field 'A: date ddMMyyyy' -o rows.jsonl
  is rows.jsonl <<<'{"A":"2024-03-05"}'
  encode --field 'A: date ddMMyyyy' -o out.dat <rows.jsonl
  cmp in.dat out.dat
  cat >job.xml <<'END'
<job name="copy" format="1">
  <file-input-ebcdic id="read" file="in.dat" copybook="r.cpy">
    <field name="A" type="date" pattern="ddMMyyyy"/>
  </file-input-ebcdic>
  <file-output-ebcdic from="read" file="copy.dat" copybook="r.cpy"/>
</job>
END
  run 0 millrace run job.xml
  cmp in.dat copy.dat
}

test_a_pattern_cuts_no_date() {
  copybook '01 R' '05 A PIC 9(6)'
  refuses --field 'A: date yyMMdd' <<<'{"A":"1801-02-03"}|cannot hold 1801-02-03'
  refuses --field 'A: date yyyyMM' <<<'{"A":"2024-02-03"}|would not read back'
  returns --field 'A: date yyyyMM' <<<'{"A":"2024-02-01"}'
}

test_from_one_layout_to_another() {
  shapes
  encode "${rules[@]}" -o in.dat <<<$'{"KIND":"D","DOT":7}\n{"KIND":"L","LINE-OF":{"LEN":12}}'
  mv r.cpy old.cpy
  copybook '01 NEW' '05 NUMBERS' '10 LEN PIC 9(3) COMP-3' '10 DOT PIC 9(2)' '05 KIND PIC X'
  cat >job.xml <<'END'
<job name="convert" format="1">
  <file-input-ebcdic id="read" file="in.dat" copybook="old.cpy" type-field="KIND">
    <record name="DOT" value="D"/><record name="LINE-OF" value="L"/>
  </file-input-ebcdic>
  <file-output-ebcdic from="read" file="new.dat" copybook="r.cpy"/>
  <file-output-ebcdic from="read" file="same.dat" copybook="old.cpy"/>
</job>
END
  run 0 millrace run job.xml
  cmp new.dat <(unhex 4040 F0F7 C4 012F 4040 D3)
  cmp same.dat in.dat
}

run_tests
