#!/bin/bash
# log-row, file-output-delimited and file-output-json.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../jobs.sh"

# writes STEP: runs the step, which takes from="m", on the <column> elements of standard input.
writes() {
  job <<<"$(reader)<map id='m' from='read'><output name='o'>$(cat)</output></map>$1"
  run_alike 0
}

awkward_columns() {
  cat <<'END'
<column name="a,b" value='n == 1 ? "say \"hi\"" : n == 2 ? "two\r\nlines" : null'/>
<column name="odd" value='n == 1 ? "\\ \t\u0001é" : n == 2 ? "😀".substring(0, 1) : ""'/>
<column name="ratio" value="n == 3 ? 1e-5 : (n - 1) / 0.0"/>
<column name="big" value='new BigDecimal("-12345678901234567890123456789012345678901.50")'/>
<column name="yes" value="n == 1"/>
END
}

test_csv_quotes_only_where_needed() {
  rows a:1 b:2 c:3
  awkward_columns | writes '<file-output-delimited from="m" file="-"/>'
  big=-12345678901234567890123456789012345678901.50
  printf '"a,b",odd,ratio,big,yes\n"say ""hi""",\\ \t\1é,NaN,%s,true\n"two\r\nlines",?,Infinity,%s,false\n,,1.0E-5,%s,false\n' \
    "$big" "$big" "$big" | is stdout
}

test_json_escapes_and_keeps_every_digit() {
  rows a:1 b:2 c:3
  awkward_columns | writes '<file-output-json from="m" file="-"/>'
  is stdout <<'END'
{"a,b":"say \"hi\"","odd":"\\ \t\u0001é","ratio":"NaN","big":-12345678901234567890123456789012345678901.50,"yes":true}
{"a,b":"two\r\nlines","odd":"\ud83d","ratio":"Infinity","big":-12345678901234567890123456789012345678901.50,"yes":false}
{"a,b":null,"odd":"","ratio":1.0E-5,"big":-12345678901234567890123456789012345678901.50,"yes":false}
END
}

test_csv_options() {
  rows 'a;"b:1' c:2
  columns='<column name="name"/><column name="half" value="n == 1 ? new BigDecimal(&quot;0.5&quot;) : null"/>'
  writes '<file-output-delimited from="m" file="-" quote="always" separator=";" line-end="crlf"/>' <<<"$columns"
  printf '"name";"half"\r\n"a;""b";"0.5"\r\n"c";\r\n' | is stdout
  writes '<file-output-delimited from="m" file="-" quote="never" separator="||" header="false"/>' <<<"$columns"
  printf 'a;"b||0.5\nc||\n' | is stdout
  writes '<file-output-delimited from="m" file="-" separator="." header="false"/>' <<<"$columns"
  printf '"a;""b"."0.5"\nc.\n' | is stdout
}

test_a_lone_empty_value_is_not_an_empty_line() {
  rows a:1 :2
  writes '<file-output-delimited from="m" file="-"/>' <<<'<column name="name"/>'
  printf 'name\na\n""\n' | is stdout
}

test_a_json_array_of_few_rows_or_none() {
  numbered_rows 9
  job <<<"$(reader)<filter id='f' from='read' condition='n > 7'/><file-output-json from='f' file='-' format='array'/>"
  run_alike 0
  printf '[\n{"name":"r8","n":8},\n{"name":"r9","n":9}\n]\n' | is stdout
  run_alike 0 --set f.condition=false
  echo '[]' | is stdout
}

test_dates_follow_their_pattern_and_the_zone_of_the_job() {
  rows a:1
  writes '<file-output-json from="m" file="-"/>' <<'END'
<column name="at" type="timestamp" pattern='dd/MM/yyyy HH"mm' value="new Date(86400000L * n)"/>
END
  printf '%s\n' '{"at":"02/01/1970 00\"00"}' | is stdout
  sed -i 's|<job |<job time-zone="Asia/Tokyo" |' job.xml
  run 0 millrace run job.xml
  has stdout '02/01/1970 09'
}

test_the_three_modes_of_the_log() {
  rows Alice:1 Jo:2
  columns='<column name="id" value="n"/><column name="name" value="n == 1 ? name + &quot;é&quot; : null"/>'
  writes '<log-row id="show" from="m" header="true"/>' <<<"$columns"
  printf 'id|name\n1|Aliceé\n2|\n' | is stdout
  writes '<log-row id="show" from="m" mode="table"/>' <<<"$columns"
  is stdout <<'END'
.--+------.
|  show   |
|=-+-----=|
|id|name  |
|=-+-----=|
|1 |Aliceé|
|2 |null  |
'--+------'

END
  writes '<log-row id="show" from="m" mode="vertical"/>' <<<"$columns"
  is stdout <<'END'
.---------------.
|   #1. show    |
+------+--------+
| key  | value  |
+------+--------+
| id   | 1      |
| name | Aliceé |
+------+--------+

.--------------.
|   #2. show   |
+------+-------+
| key  | value |
+------+-------+
| id   | 2     |
| name | null  |
+------+-------+

END
}

test_nested_rows_flatten_to_unique_names() {
  cat >r.cpy <<'END'
       01 R.
          05 HOME.
             10 CITY PIC X.
          05 WORK.
             10 CITY PIC X.
             10 DESK PIC 9.
          05 N PIC 9.
          05 VISIT OCCURS 0 TO 2 DEPENDING ON N.
             10 DAY-NO PIC 9 OCCURS 2.
END
  printf 'ab321234\ncd4156\nef50\n' >r.txt
  run 0 millrace decode r.txt --copybook r.cpy --encoding ASCII --record-format text --to csv
  is stdout <<'END'
HOME_CITY,WORK_CITY,DESK,N,DAY-NO_1_1,DAY-NO_1_2,DAY-NO_2_1,DAY-NO_2_2
a,b,3,2,1,2,3,4
c,d,4,1,5,6,,
e,f,5,0,,,,
END
}

test_a_replaced_file_keeps_its_mode_and_its_links() {
  rows a:1
  job <<<"$(reader)<file-output-delimited from='read' file='link'/>"
  mkdir real
  ln -s real/r.csv link
  run 0 millrace run job.xml
  chmod 640 real/r.csv
  run 0 millrace run job.xml
  [ -L link ]
  [ "$(stat -c %a real/r.csv)" = 640 ]
  printf 'name,n\na,1\n' | is real/r.csv
}

test_pipes_and_descriptors_are_written_directly() {
  rows a:1
  job <<<"$(reader)<file-output-delimited id='w' from='read' file='pipe'/>"
  mkfifo pipe
  cat pipe >received &
  run 0 millrace run job.xml
  wait
  printf 'name,n\na,1\n' | is received
  run 0 millrace run job.xml --set w.file=/dev/fd/5 5>>received
  printf 'name,n\na,1\nname,n\na,1\n' | is received
}

run_tests
