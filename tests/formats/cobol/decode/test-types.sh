#!/bin/bash
# Telling record types and branches apart.
# shellcheck source=tests/formats/cobol/decode/decoding.sh
. "$(dirname "$0")/decoding.sh"

two_types() {
  copybook '01 HEAD' '05 REC-KIND PIC X' "88 IS-HEAD VALUE 'H' 'I'" '05 TITLE PIC XX' \
    '01 ITEM' '05 REC-KIND PIC X' '05 QTY PIC 99'
  fixed Hab D12 Icd D34
  printf '%s\n' '{"REC-KIND":"H","TITLE":"ab"}' '{"REC-KIND":"D","QTY":12}' '{"REC-KIND":"I","TITLE":"cd"}' \
    '{"REC-KIND":"D","QTY":34}' >expected
}

test_every_way_to_say_the_type() {
  two_types
  decode 0 --when 'HEAD: REC-KIND == "H"' --when 'ITEM: rec_kind.equals("D")' --when 'HEAD: HEAD.REC-KIND == "I"'
  is stdout <expected
  decode 0 --when 'HEAD: IS-HEAD' --when 'ITEM: !IS_HEAD'
  is stdout <expected
  decode 0 --type-field REC-KIND --type-value HEAD=H --type-value HEAD=I --type-value ITEM=D
  is stdout <expected
  decode 0 --when 'ITEM: byteAt(0) == 0xC4' --record HEAD
  is stdout <expected
  decode 0 --when 'ITEM: QTY-1 > 0' --when 'HEAD: true'
  is stdout <expected
}

test_a_mixed_stream_as_csv_and_a_file_per_type() {
  two_types
  decode 0 --when 'HEAD: IS-HEAD' --record ITEM --type-column TYPE --to csv --skip-when 'REC-KIND == "I"'
  printf '%s\n' TYPE,REC-KIND,TITLE,QTY HEAD,H,ab, ITEM,D,,12 ITEM,D,,34 | is stdout
  has stderr '3 rows, 1 filtered out'
  decode 0 --when 'HEAD: IS-HEAD' --record ITEM -o 'out/{record}.csv'
  printf '%s\n' REC-KIND,TITLE H,ab I,cd | is out/HEAD.csv
  printf '%s\n' REC-KIND,QTY D,12 D,34 | is out/ITEM.csv
}

test_a_record_that_meets_no_rule_is_bad() {
  two_types
  decode 1 --when 'HEAD: IS-HEAD'
  has stderr 'record 2, byte 3: no rule says which type the record is: REC-KIND is "D"'
}

test_rules_that_cannot_work_are_refused() {
  two_types
  refused 'has 2 record types (HEAD, ITEM), and no rule'
  refused 'Did you mean "REC-KIND"' --when 'HEAD: REC-KIN == "H"'
  refused 'QTY (in.cpy:7) is neither an 01 level nor a branch' --when 'QTY: true'
  refused 'nothing tells HEAD from ITEM' --record HEAD --record ITEM
  refused 'no rule says which records are ITEM' --when 'HEAD: IS-HEAD' --parent ITEM=HEAD
  refused "write 'NAME: CONDITION'" --when HEAD
  copybook '01 A' '05 K PIC X' '05 T PIC X OCCURS 2' '01 B' '05 X PIC X' '05 K PIC X'
  refused 'K could be the one at in.cpy:2 or at in.cpy:6' --record A --skip-when 'K == "x"'
  refused 'T is in the table T' --when 'A: T == "x"'
}

test_the_type_field_lies_at_a_different_offset_in_each_type() {
  copybook '01 A' '05 K PIC 9' '05 X PIC X' '01 B' '05 Y PIC X(3)' '05 K PIC 9' \
    '01 C' '05 N PIC 9' '05 T PIC X OCCURS 0 TO 5 DEPENDING ON N' '05 K PIC 9'
  printf '%s\n' '{"Y":"abc","K":2}' '{"N":4,"T":["w","x","y","z"],"K":3}' '{"K":1,"X":"x"}' >expected
  local rules=(--type-field K --type-value B=2 --type-value C=03 --type-value A=1)
  variable abc2 4wxyz3 1x
  decode 0 "${rules[@]}"
  is stdout <expected
  fixed abc2 4wxyz3 1x
  decode 0 "${rules[@]}"
  is stdout <expected
}

test_the_prefix_is_part_of_the_record_for_byte_at() {
  copybook '01 A' '05 X PIC X' '01 B' '05 N PIC 99'
  fixed a-x b-12 a-y
  decode 0 --record-prefix 2 --when 'A: byteAt(0) == 0x81' --when 'B: N == 12'
  printf '%s\n' '{"X":"x"}' '{"N":12}' '{"X":"y"}' | is stdout
}

branches() {
  copybook '01 R' '05 K PIC X' '05 BODY PIC X(4)' '05 G REDEFINES BODY' '10 N PIC 9' \
    '10 T PIC X OCCURS 0 TO 3 DEPENDING ON N' '05 V REDEFINES BODY PIC 99' '05 FILLER REDEFINES BODY' '10 W PIC X'
}

test_a_branch_that_does_not_apply_is_left_out() {
  branches
  local rules=(--when 'G: K == "g"' --when 'V: K == "v"')
  printf '%s\n' '{"K":"g","G":{"N":2,"T":["a","b"]}}' '{"K":"v","V":99}' '{"K":"v","V":null}' >expected
  fixed 'g2ab?' 'v99??' 'v  ??'
  decode 0 "${rules[@]}"
  is stdout <expected
  fixed g2ab v99 'v  '
  decode 0 "${rules[@]}"
  is stdout <expected
  decode 0 "${rules[@]}" -o '{record}.csv' --type-column TYPE
  printf '%s\n' TYPE,K,N,T_1,T_2,T_3 G,g,2,a,b, | is G.csv
  printf '%s\n' TYPE,K,V V,v,99 V,v, | is V.csv
}

test_each_entry_of_a_table_has_its_own_branch() {
  copybook '01 R' '05 MODE PIC X' '05 E OCCURS 2' '10 K PIC X' '10 A PIC X' '10 N REDEFINES A PIC 9'
  fixed xaqn1 'sn2n3' 'xaq??'
  decode 1 --when 'A: K == "a" || MODE == "s"' --when 'N: K == "n"'
  printf '%s\n' '{"MODE":"x","E":[{"K":"a","A":"q"},{"K":"n","N":1}]}' \
    '{"MODE":"s","E":[{"K":"n","A":"2"},{"K":"n","A":"3"}]}' | is stdout
  has stderr 'record 3, byte 14: no rule says which branch of A applies: K is "?", MODE is "x"'
}

batch() {
  copybook '01 HEAD' '05 DAY PIC 9(4)' '01 LINE' '05 AMOUNT PIC 9V9' '05 NOTE PIC XX' \
    '01 TAIL' '05 LINES PIC 9' '05 TOTAL PIC 99V9'
}

test_positions_count_in_each_file() {
  batch
  ebcdic 0101 15ab 1015 >a.dat
  ebcdic 0102 0000 >b.dat
  DATA='?.dat' decode 0 --first HEAD --last TAIL --to csv --number-column NO --key-column KEY \
    --check-count LINES=LINE --check-sum TOTAL=AMOUNT
  printf '%s\n' NO,KEY,DAY,AMOUNT,NOTE,LINES,TOTAL 1,1,101,,,, 2,2,,1.5,ab,, 3,3,,,,1,1.5 1,4,102,,,, 2,5,,,,0,0.0 |
    is stdout
}

test_a_carried_item_is_one_column_of_a_mixed_stream() {
  batch
  fixed 0101 15ab 1015
  decode 0 --first HEAD --last TAIL --to csv --carry DAY
  printf '%s\n' DAY,AMOUNT,NOTE,LINES,TOTAL 101,,,, 101,1.5,ab,, 101,,,1,1.5 | is stdout
}

test_positions_give_lengths() {
  copybook '01 HEAD' '05 H PIC 9(4)' '01 LINE' '05 L PIC 9(2)' '01 TAIL' '05 T PIC 9(3)'
  fixed 1111 22 33 444
  decode 0 --first HEAD --last TAIL --record-format content
  printf '%s\n' '{"H":1111}' '{"L":22}' '{"L":33}' '{"T":444}' | is stdout
}

test_a_missing_or_bad_end_fails_even_with_rejects() {
  local options=(--first HEAD --last TAIL --rejects bad.csv --record-format fixed)
  batch
  fixed 0101 15ab
  decode 1 "${options[@]}"
  has stderr 'record 2' 'the last record is not a good TAIL: TOTAL'
  fixed 01xx 0000
  decode 1 "${options[@]}"
  has stderr 'record 1' 'the first record is not a good HEAD: DAY'
  fixed 0101
  decode 1 "${options[@]}"
  has stderr 'TAIL is missing: the last record is HEAD'
  fixed ''
  decode 1 "${options[@]}"
  has stderr 'in.dat: has no records, so HEAD is missing'
  fixed 0101 0000
  decode 1 "${options[@]}" --when 'HEAD: DAY > 200'
  has stderr 'not a good HEAD' 'DAY is 101'
}

nightly() {
  batch
  job <<'END'
<file-input-ebcdic id="today" file="in.dat" copybook="in.cpy">
  <output name="head" record="HEAD" position="first"/>
  <output name="line" record="LINE"><carry name="DAY" as="SENT" type="date" pattern="yyMM"/></output>
  <output name="tail" record="TAIL" when="TOTAL != null"/>
  <check field="TAIL.LINES" count="LINE"/>
  <check field="TAIL.TOTAL" sum="LINE.AMOUNT"/>
</file-input-ebcdic>
<file-output-delimited from="today.line" file="lines.csv"/>
END
}

test_lines_carry_their_header_and_agree_with_their_trailer() {
  nightly
  fixed 2403 15ab 25cd 35ef 45gh 4120
  run_alike 0
  printf '%s\n' SENT,AMOUNT,NOTE 2024-03-01,{1.5\,ab,2.5\,cd,3.5\,ef,4.5\,gh} | is lines.csv
  has counts '"NB_LINE": 6'
}

test_an_88_level_in_a_rule_sees_its_item_untrimmed() {
  copybook '01 R' '05 N PIC 9' '05 G' '88 LOW VALUE LOW-VALUES' '10 K PIC XX' '88 EMPTY VALUE SPACES' "88 IS-A VALUE 'A'"
  unhex 00070000 F14040 00070000 F20000 00070000 F3C140 00070000 F440C1 00060000 F5C1 >in.dat
  for trim in right both none; do
    for expected in LOW:2 EMPTY:1 IS-A:35; do
      decode 0 --trim $trim --skip-when "!${expected%:*}" --to csv
      cut -c1 stdout | paste -sd '' | is <(echo "N${expected#*:}")
    done
  done
  decode 1 --when 'R: IS-A || K == "B"'
  has stderr ': K is "". '
}

test_spaces_on_the_right_decide_no_comparison() {
  copybook '01 R' '05 K PIC XXX'
  fixed 'A  ' '   ' 'A B'
  for rule in 'K == "A  " || K == "   "' 'K.equals("A ") || K.equals(" ")' 'K != "A " + "B"'; do
    decode 0 --skip-when "$rule"
    is stdout <<<'{"K":"A B"}'
  done
}

test_a_failed_check_commits_nothing() {
  nightly
  fixed 2403 15ab 25cd 3040
  run_alike 1
  has stderr 'record 4' 'LINES of TAIL is 3, but the count of LINE is 2'
  fixed 2403 15ab 25cd 2041
  run_alike 1
  has stderr 'TOTAL of TAIL is 4.1, but the sum of AMOUNT is 4.0'
  fixed 2403 15ab 25cd
  run_alike 1
  has stderr 'TAIL is missing'
  [ ! -e lines.csv ]
}

test_outputs_of_one_type_split_by_their_rules_and_count_once() {
  copybook '01 R' '05 N PIC 9' '05 U PIC 9' '05 T PIC X OCCURS 2'
  fixed '1 ab' '7 cd'
  job <<'END'
<file-input-ebcdic id="read" file="in.dat" copybook="in.cpy">
  <output name="small" when="N &lt; 5"/><output name="large" when="true"/><output name="parts" rows-of="T"/>
</file-input-ebcdic>
<file-output-delimited from="read.small" file="small.csv" header="false"/>
<file-output-delimited from="read.large" file="large.csv" header="false"/>
<file-output-delimited from="read.parts" file="-" header="false"/>
END
  run_alike 0
  echo 1,,a,b | is small.csv
  echo 7,,c,d | is large.csv
  printf '%s\n' 1,,a 1,,b 7,,c 7,,d | is stdout
  has counts '"never set in U": 2'
}

test_a_rule_that_is_said_twice_serves_both_outputs() {
  two_types
  job <<'END'
<file-input-ebcdic id="read" file="in.dat" copybook="in.cpy">
  <record name="HEAD" position="first"/><record name="ITEM" when="QTY > 0"/><skip when='REC-KIND == "I"'/>
  <output name="head" record="HEAD" position="first"/><output name="item" record="ITEM" when="QTY > 0"/>
</file-input-ebcdic>
<log-row from="read.head"/><log-row from="read.item"/>
END
  run_alike 0
  printf '%s\n' 'H|ab' 'D|12' 'D|34' | is stdout
}

test_records_that_no_output_takes_are_still_validated() {
  two_types
  fixed Hab Dxx
  job <<'END'
<file-input-ebcdic id="read" file="in.dat" copybook="in.cpy">
  <record name="ITEM"/><output name="head" record="HEAD" when="IS_HEAD"/>
</file-input-ebcdic>
<log-row from="read"/>
END
  run_alike 1
  has stderr 'record 2, byte 4: QTY'
}

test_an_xc2j_file_tells_types_and_lengths() {
  local field='Occurs="1" DependingOn="" Decimal="0" Signed="false"'
  cat >in.xc2j <<END
<FileFormat ConversionTable="Cp037" distinguishFieldSize="2" newLineSize="1">
<RecordFormat cobolRecordName="A" distinguishFieldValue="AA">
  <FieldFormat Name="K" Type="X" Size="2" $field/><FieldFormat Name="N" Type="9" Size="3" $field/>
</RecordFormat>
<RecordFormat cobolRecordName="B" distinguishFieldValue="B"><FieldFormat Name="K" Type="X" Size="2" $field/></RecordFormat>
</FileFormat>
END
  fixed 'B /' 'AA123/' 'B /'
  run 0 millrace decode in.dat --xc2j in.xc2j
  printf '%s\n' '{"K":"B"}' '{"K":"AA","N":123}' '{"K":"B"}' | is stdout
}

run_tests
