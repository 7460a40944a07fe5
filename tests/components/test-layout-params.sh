#!/bin/bash
# The ways to describe records: inline columns, type codes, xc2j files, settings for one item, and 88 levels.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# read_columns STATUS: runs a job that reads r.dat by the elements on standard input.
read_columns() {
  cat >job.xml <<END
<job name="test" format="1">
  <file-input-ebcdic id="read" file="r.dat" record-format="fixed">
$(cat)
  </file-input-ebcdic>
  <file-output-json from="read" file="-"/>
</job>
END
  run "$1" millrace run job.xml
}

test_columns_by_picture() {
  unhex C140 12345D 00 F2F0F2F4F0F2F2F9 F0F7 4A 4A 0102 C2C3 >r.dat
  read_columns 0 <<'END'
<column name="text" picture="XX" trim="none"/>
<column name="amount" picture="S9(3)V99 COMP-3" scale="3"/>
<column name="FILLER" picture="X"/>
<column name="day" picture="9(8)" type="date" pattern="yyyyMMdd"/>
<column name="code" picture="99" type="string"/>
<column name="us" picture="X"/>
<column name="german" picture="X" encoding="273"/>
<column name="small" picture="9(4) COMP" type="int" byte-order="little"/>
<column name="raw" picture="XX" type="bytes"/>
END
  is stdout <<'END'
{"text":"A ","amount":-123.450,"day":"20240229","code":"7","us":"¢","german":"Ä","small":513,"raw":"C2C3"}
END
}

test_columns_by_type_code() {
  unhex C1 123D 123D F1F2D3 F14BC5 FFFFFE 3FC00000 00FF >r.dat
  read_columns 0 <<'END'
<column name="a" type-code="X" original-length="1"/>
<column name="b" type-code="3" original-length="2" precision="2"/>
<column name="c" type-code="3" original-length="2" precision="2" implied-decimal="false"/>
<column name="d" type-code="9" original-length="3" precision="1"/>
<column name="e" type-code="9" original-length="3" precision="1" implied-decimal="false"/>
<column name="f" type-code="B" original-length="3"/>
<column name="g" type-code="1"/>
<column name="h" type-code="T" original-length="2"/>
END
  is stdout <<<'{"a":"A","b":-1.23,"c":-123,"d":-12.3,"e":1.5,"f":-2,"g":1.5,"h":"00FF"}'
}

test_columns_that_are_refused() {
  local column message
  while IFS='|' read -r column message; do
    read_columns 2 <<<"<column name='a' $column/>"
    has stderr "$message"
  done <<'END'
|job.xml:3: read: column a: give either a picture
picture='9 COMP-9'|found "COMP-9"
picture='9(40)'|38 digits at most
picture='9' precision='1'|go with type-code
picture='9V9' type='date'|cannot be of type date
type-code='Q' original-length='1'|unknown type code
type-code='3'|needs a size
END
}

test_xc2j() {
  cat >r.xc2j <<'END'
<FileFormat ConversionTable="Cp273" distinguishFieldSize="1" newLineSize="1">
  <RecordFormat cobolRecordName="HEAD" distinguishFieldValue="H">
    <FieldFormat Name="KIND" Type="X" Size="1" DependingOn="" Occurs="1"/>
    <FieldFormat Name="CITY" Type="X" Size="2" DependingOn="" Occurs="1"/>
    <FieldFormat Name="MARK" Type="H" Size="1" DependingOn="" Occurs="1"/>
  </RecordFormat>
  <RecordFormat cobolRecordName="LINE" distinguishFieldValue="L">
    <FieldFormat Name="KIND" Type="X" Size="1" DependingOn=""/>
    <FieldFormat Name="N" Type="9" Size="1" Signed="false" DependingOn=""/>
    <FieldsGroup Name="PART" Occurs="3" DependingOn="N">
      <FieldFormat Name="PRICE" Type="3" Size="3" Decimal="1" DependingOn=""/>
    </FieldsGroup>
  </RecordFormat>
</FileFormat>
END
  unhex C8 4AC1 AB 25 D3 F2 123C 045D 25 >r.dat
  run 0 millrace decode r.dat --xc2j r.xc2j
  is stdout <<'END'
{"KIND":"H","CITY":"ÄA","MARK":"AB"}
{"KIND":"L","N":2,"PART":[{"PRICE":12.3},{"PRICE":-4.5}]}
END
  cp stdout plain
  sed 's/Signed="false"/Signed=" false"/; s/Size="3"/Size="3 "/; s/Type="3"/Type=" 3"/' r.xc2j >typed.xc2j
  run 0 millrace decode r.dat --xc2j typed.xc2j
  is stdout <plain
  sed 's/Decimal=/decimal=/' r.xc2j >typed.xc2j
  run 2 millrace decode r.dat --xc2j typed.xc2j
  has stderr 'typed.xc2j:11: decimal must be written Decimal'
  sed 's/Signed="false"/Signed="no"/' r.xc2j >typed.xc2j
  run 2 millrace decode r.dat --xc2j typed.xc2j
  has stderr 'typed.xc2j:9: Signed must be true or false, not "no"'
  sed -i 's/Type="H"/Type="Z"/' r.xc2j
  run 2 millrace decode r.dat --xc2j r.xc2j
  has stderr 'r.xc2j:5: unknown type code "Z"'
}

test_settings_for_one_item() {
  echo '05 A PIC X. 05 G. 10 B PIC X. 10 C PIC 9. 05 H. 10 D PIC 9. 10 E PIC 9. 05 F PIC 9 COMP-3.' >r.cpy
  unhex 4A 4AF1 F1F2 1C >r.dat
  run 0 millrace decode r.dat --copybook REC=r.cpy --type-column type --item 'G: encoding=273' --item 'REC.H: as=text' \
    --item 'F: as=bytes'
  is stdout <<<'{"type":"REC","A":"¢","G":{"B":"Ä","C":1},"H":"12","F":"1C"}'
  run 2 millrace decode r.dat --copybook r.cpy --item 'NOPE: trim=none'
  has stderr 'no item "NOPE"'
  run 2 millrace decode r.dat --copybook r.cpy --item 'A: 273'
  has stderr OPTION=VALUE
}

test_margins_on_request() {
  printf '       05 A PIC 9(3)%52sCOMP-3\n           VALUE 0.\n' '' >r.cpy
  run 2 millrace inspect --copybook r.cpy
  has stderr 'r.cpy:1' margins
  run 0 millrace inspect --copybook r.cpy --margins fixed
  has stdout '3 bytes'
  run 0 millrace inspect --copybook r.cpy --margins long
  has stdout '2 bytes'
}

test_an_extractor_inherits_the_options() {
  printf 'A\x02\x00' >r.dat
  echo '05 KIND PIC X. 05 N PIC 9(4) COMP.' >r.cpy
  cat >job.xml <<'END'
<job name="test" format="1">
  <file-input-ebcdic id="read" file="r.dat" encoding="ASCII" byte-order="little">
    <column name="kind" picture="X"/>
    <column name="rest" picture="XX" type="bytes"/>
  </file-input-ebcdic>
  <extract-ebcdic-fields id="fields" from="read" field="rest" copybook="r.cpy" skip="KIND"/>
  <log-row from="fields"/>
</job>
END
  run 0 millrace run job.xml
  is stdout <<<'A|2'
}

# Each line has the clauses of a two-byte item, the values of its 88 level, cells that meet them, and others.
test_conditions() {
  local clauses values yes no
  while IFS='|' read -r clauses values yes no; do
    echo "01 R. 05 A $clauses. 88 MET VALUES $values. ${clauses:+*>} 10 B PIC X. 10 C PIC 9. " >r.cpy
    unhex "$yes $no" >r.dat
    run 0 millrace decode r.dat --copybook r.cpy --skip-when '!MET' --record-format fixed
    mv stdout met
    unhex "$yes" >r.dat
    run 0 millrace decode r.dat --copybook r.cpy --record-format fixed
    is met <stdout || fail "$clauses: $values"
  done <<'END'
PIC XX|'A' "B ", 'C''' 'LONG'|C140 C240 C37D|C1C1 40C1 D3D6
PIC XX|SPACES|4040|C140
PIC XX|ZEROS ALL '*' QUOTES|F0F0 5C5C 7F7F|F040 5C40
PIC XX|HIGH-VALUES X'25E0'|FFFF 25E0|FF40
PIC XX|1|F140|F0F1
PIC XX|'a' THRU '9'|8140 81C1 C140 E9E9 F940|4040 8000 F9C1 5C40
PIC XX|'AB' THROUGH 'C'|C1C2 C1F0 C240 C340|C140 C181 C3C1
PIC XX|LOW-VALUES THRU 'A', '8' THRU HIGH-VALUES|0000 8181 C140 F840 FFFF|C1C1 F7F9
PIC 99|1 3 THRU 5, 7,8|F0F1 F0F3 F0F5 F0F7 F0F8|F0F2 F0F6 4040
PIC 99|'01' X'F0F2'|F0F1 F0F2|F0F0 4040
PIC S99V9 COMP-3|-1.5 THRU ZERO 12|015D 000C 120C|016D 001C
|'A1'|C1F1|C1F2
END
}

test_a_condition_that_cannot_be_used() {
  echo "01 R. 05 A PIC 99. 88 UNSET VALUE SPACES." >r.cpy
  run 0 millrace inspect --copybook r.cpy
  has stdout 'r.cpy:1: UNSET cannot be used as a condition'
}

run_tests
