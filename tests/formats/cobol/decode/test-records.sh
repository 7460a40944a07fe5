#!/bin/bash
# Records of one type: their shape, their tables and their lengths.
# shellcheck source=tests/formats/cobol/decode/decoding.sh
. "$(dirname "$0")/decoding.sh"

test_groups_nest_and_fillers_give_way() {
  copybook '01 R' '05 A-B PIC X' '05 FILLER PIC 9' '05 G' '10 C PIC 9 OCCURS 2' '05 FILLER' '10 A-B PIC X' \
    '05 FILLER OCCURS 2' '10 D PIC X' '10 E PIC 9' '05 A_B_2 PIC X' '66 ALIAS RENAMES G'
  fixed 'a?12bc3d4e'
  decode 0
  echo '{"A-B":"a","G":{"C":[1,2]},"A-B_3":"b","D":["c","d"],"E":[3,4],"A_B_2":"e"}' | is stdout
  decode 0 --names snake --to csv --keep-fillers --field 'ALIAS: string'
  printf '%s\n' a_b,filler,c_1,c_2,a_b_3,d_1,d_2,e_1,e_2,a_b_2,alias 'a,?,1,2,b,c,d,3,4,e,12' | is stdout
}

test_a_bad_number_says_where_why_and_what_to_try() {
  copybook '01 R' '05 N PIC X' '05 BALANCE PIC S9(3) COMP-3'
  unhex C1 123C C2 4B12 >in.dat
  decode 1
  has stderr 'in.dat: record 2, byte 4: BALANCE (S9(3) COMP-3) holds 4B 12, which is not packed decimal. ' \
    'Is this the copybook of the file? Try: millrace inspect in.dat --copybook in.cpy --record-number 2'
  copybook '01 R' '05 N PIC X(8)' '05 BALANCE PIC S9(3) COMP-3'
  printf 'Jo Smith.?' >in.dat
  decode 1
  has stderr 'Was the file transferred as text?'
}

test_the_earliest_fault_of_a_record_is_the_one_reported() {
  copybook '01 R' '05 T OCCURS 300' '10 A PIC 9' '10 B PIC 9'
  fixed "$(printf '11%.0s' {1..300})" "$(printf '11%.0s' {1..100})1??1$(printf '11%.0s' {1..198})"
  decode 1
  has stderr 'record 2, byte 801: B '
}

test_unset_numbers_are_null_and_counted() {
  copybook '01 R' '05 Z PIC 99' '05 P PIC 9(3) COMP-3' '05 B PIC 9(4) COMP'
  unhex 4040 0000 4040 FFFF 123F 0001 >in.dat
  decode 0
  printf '%s\n' '{"Z":null,"P":null,"B":16448}' '{"Z":null,"P":123,"B":1}' | is stdout
  has stderr '2 never set in Z' '1 never set in P' '1 of only spaces in the binary B'
}

test_a_short_last_record_is_bad_even_in_text() {
  copybook '01 R' '05 A PIC X(3)'
  fixed abc de
  decode 1 --record-format fixed
  has stderr 'record 2, byte 3: the last record is short: it has 2 of 3 bytes'
}

test_a_variable_record_may_end_in_text_but_not_in_a_number() {
  copybook '01 R' '05 N PIC 99' '05 A PIC X(3)' '05 B PIC X(80)'
  variable 12abcd 34a 56 7 ''
  decode 0 --rejects bad.csv --to csv --record-format rdw
  printf '%s\n' N,A,B 12,abc,d 34,a, 56,, | is stdout
  has bad.csv 'ends after 1 bytes, inside N' 'ends after 0 bytes, before N'
}

test_a_short_line_is_padded() {
  copybook '01 R' '05 A PIC X(3)' '05 N PIC 99' '05 C PIC 9' '05 T PIC X OCCURS 0 TO 2 DEPENDING ON C'
  printf '%s\n' abc122x a abc1 >in.dat
  decode 0 --encoding ASCII --record-format text --trim none --rejects bad.csv
  printf '%s\n' '{"A":"abc","N":12,"C":2,"T":["x"," "]}' '{"A":"a  ","N":null,"C":null,"T":[]}' | is stdout
  has bad.csv 'ends after 4 bytes, inside N'
}

test_padding_does_not_pile_up_in_a_batch() {
  copybook '01 R' '05 A PIC X' '05 T PIC X(200000)'
  job <<'END'
<file-input-ebcdic id="read" file="in.dat" copybook="in.cpy" encoding="ASCII" record-format="text" trim="none"/>
<filter from="read" condition="T.isEmpty()"/>
END
  local lines peaks=()
  for lines in 50 400; do
    seq "$lines" >in.dat
    run 0 millrace run job.xml --threads 1 --report report.json
    peaks+=("$(grep -o '"peak_memory": [0-9]*' report.json | cut -d ' ' -f 2)")
  done
  [ "${peaks[1]}" -lt $((4 * peaks[0])) ] || fail "peak memory grew: ${peaks[*]}"
}

test_surplus_must_be_blank() {
  copybook '01 R' '05 A PIC X(2)'
  unhex C1C2 4000 C3C4 40C5 >in.dat
  decode 1 --record-length 4
  has stderr 'record 2, byte 7: R ends after 2 bytes, but the record has 4' '--surplus ignore'
  decode 0 --record-length 4 --surplus ignore --to csv
  printf '%s\n' A AB CD | is stdout
}

nested_tables() {
  copybook '01 R' '05 N PIC 9' '05 T OCCURS 0 TO 2 DEPENDING ON N' '10 M PIC 9' \
    '10 U PIC X OCCURS 0 TO 2 DEPENDING ON M' '10 V PIC 9' '05 K PIC 9' '05 W PIC X OCCURS 1 TO 2 DEPENDING ON K' \
    '05 Z PIC X'
  cat >expected <<'END'
{"N":0,"T":[],"K":1,"W":["w"],"Z":"z"}
{"N":2,"T":[{"M":1,"U":["a"],"V":7},{"M":2,"U":["b","c"],"V":8}],"K":2,"W":["x","y"],"Z":"z"}
{"N":1,"T":[{"M":0,"U":[],"V":9}],"K":1,"W":["w"],"Z":"z"}
END
}

test_items_slide_after_nested_tables_in_any_format() {
  nested_tables
  variable 01wz 21a72bc82xyz 1091wz
  decode 0
  is stdout <expected
  fixed 01wz 21a72bc82xyz 1091wz
  decode 0
  is stdout <expected
  fixed "$(printf '%-13s' 01wz 21a72bc82xyz 1091wz)"
  decode 0
  is stdout <expected
}

test_full_tables_may_hold_anything_in_unused_entries() {
  nested_tables
  fixed '0????????1w?z' '21a?72bc82xyz' '10??9????1w?z'
  decode 0 --tables full
  is stdout <expected
}

test_full_tables_do_not_pass_for_sliding_ones() {
  copybook '01 R' '05 N PIC 9' '05 T PIC X OCCURS 0 TO 2 DEPENDING ON N' '05 Z PIC X'
  fixed '1a z'
  decode 1 --record-format fixed
  has stderr '--tables full'
}

test_a_last_table_may_hold_anything_only_where_the_length_is_fixed() {
  copybook '01 R' '05 N PIC 9' '05 T PIC 9 OCCURS 0 TO 2 DEPENDING ON N'
  fixed '15?' '0??'
  decode 0
  printf '%s\n' '{"N":1,"T":[5]}' '{"N":0,"T":[]}' | is stdout
  variable 156
  decode 1 --record-format rdw
  has stderr 'R ends after 2 bytes, but the record has 3'
}

test_counts_are_checked() {
  copybook '01 R' '05 N PIC 9' '05 T PIC XX OCCURS 1 TO 3 DEPENDING ON N'
  variable 1aa 0 4aabbccdd '?aa' 3aabb
  decode 0 --record-format rdw --rejects bad.csv
  echo '{"N":1,"T":["aa"]}' | is stdout
  has bad.csv 'N is 0, but T has 1 to 3' 'N is 4, but' 'N (9) holds 6F' 'N gives T 3 entries, but the record has room for 2'
}

test_a_code_may_give_the_count() {
  copybook '01 R' '05 C PIC X' '05 T PIC X OCCURS 0 TO 2 DEPENDING ON C'
  fixed A Bxy Z
  decode 1 --counts 'T: A=0, B=2' --record-format content
  printf '%s\n' '{"C":"A","T":[]}' '{"C":"B","T":["x","y"]}' | is stdout
  has stderr 'record 3' 'C is "Z"'
}

test_a_length_field_frames_records() {
  copybook '01 R' '05 L PIC 9' '05 A PIC X(5)'
  fixed 2ab 0 5cdefg
  decode 0 --length-field L --length-adjustment 1 --to csv
  printf '%s\n' L,A 2,ab 0, 5,cdefg | is stdout
  decode 1 --length-field L
  has stderr 'record 2'
}

test_without_a_rule_every_branch_is_given() {
  copybook '01 R' '05 A PIC 99' '05 B REDEFINES A' '10 B1 PIC X' '10 B2 PIC 9'
  fixed 12 x3 '4?'
  decode 0 --rejects bad.csv
  printf '%s\n' '{"A":12,"B":{"B1":"1","B2":2}}' '{"A":null,"B":{"B1":"x","B2":3}}' | is stdout
  has stderr "invalid in A, read as null; say where it applies with --when 'A: CONDITION'"
  has bad.csv 'neither A nor what redefines it fits'
  fixed 72
  decode 0 --field 'B1: boolean'
  has stderr '1 invalid in B1'
}

test_fields_become_dates_text_and_bytes() {
  copybook '01 R' '05 N PIC 9(8)' '05 G' '10 YY PIC 99' '10 MD PIC X(4)' '05 P PIC 9(7) COMP-3'
  {
    ebcdic 20240229 990102 && unhex 0010203F
    ebcdic 00000000 '      ' && unhex 0000000F
    ebcdic 20230229 990102 && unhex 0010203F
  } >in.dat
  job <<'END'
<file-input-ebcdic id="read" file="in.dat" copybook="in.cpy">
  <field name="N" type="date" pattern="yyyyMMdd"/>
  <field name="G" type="date" pattern="yyMMdd"/>
  <field name="G" as="TEXT"/>
  <field name="P" type="date" pattern="yyMMdd"/>
  <field name="P" type="bytes" as="RAW"/>
</file-input-ebcdic>
<map id="m" from="read"><output name="o">
  <column name="N"/><column name="g" value="G == null"/><column name="TEXT"/><column name="P"/>
  <column name="RAW"/>
</output></map>
<log-row from="m.o"/>
END
  run_alike 1
  printf '%s\n' '2024-02-29|false|990102|2001-02-03|0010203F' '|true|||0000000F' | is stdout
  has stderr 'record 3, byte 36: N: ' 20230229
  decode 1 --field 'N: date yyyyMMdd' --to csv
  has stdout 2024-02-29,99,0102,10203
}

test_a_table_becomes_rows() {
  nested_tables
  variable 01wz 21a72bc82xyz 1091wz
  decode 0 --rows-of U --entry-column I --number-column NO --to csv
  printf '%s\n' NO,I,N,M,U,V,K,W_1,W_2,Z 2,1,2,1,a,7,2,x,y,z 2,1,2,2,b,8,2,x,y,z 2,2,2,2,c,8,2,x,y,z | is stdout
  has stderr '2 filtered out'
  refused 'Z (in.cpy:9) is no table' --rows-of Z
}

test_raw_bytes_stand_beside_values() {
  copybook '01 R' '05 A PIC 9 OCCURS 2'
  fixed 12
  decode 0 --raw-suffix _X --length-column L --file-column F
  echo '{"F":"in.dat","L":2,"A":[1,2],"A_X":["F1","F2"]}' | is stdout
  refused 'two columns would be named A' --type-column A
}

test_a_column_that_nothing_reads_is_still_validated() {
  printf 'ab1\xff\xfe2cd?' >in.dat
  job <<'END'
<file-input-ebcdic id="read" file="in.dat" encoding="UTF-8" die-on-error="false">
  <column name="a" picture="XX"/><column name="n" picture="9"/>
</file-input-ebcdic>
<map id="m" from="read"><output name="o"><column name="one" value="1"/></output></map>
<log-row from="m.o"/>
END
  run_alike 0
  echo 1 | is stdout
}

test_extracting_keeps_other_columns_and_inherits_the_code_page() {
  copybook '01 H' '05 KIND PIC X' '05 N PIC 99' '05 T PIC X OCCURS 2' '01 OTHER' '05 X PIC X'
  printf '%s' '12ab Y' 'xxcd N' '34ef?Y' '56gh Y' >in.dat
  job <<'END'
<file-input-ebcdic id="read" file="in.dat" encoding="ASCII">
  <column name="rest" picture="X(5)" type="bytes"/><column name="keep" picture="X"/>
</file-input-ebcdic>
<filter id="some" from="read" condition='keep == "Y"'/>
<extract-ebcdic-fields id="x" from="some" field="rest" copybook="in.cpy" record="H" skip="KIND" die-on-error="false"/>
<file-output-json from="x" file="-"/>
END
  run_alike 0
  printf '%s\n' '{"keep":"Y","N":12,"T":["a","b"]}' '{"keep":"Y","N":56,"T":["g","h"]}' | is stdout
  has counts 'record 3: H ends after 4 bytes'
}

run_tests
