#!/bin/bash
# file-input-json with declared columns. Nested ones are tested through `millrace encode`.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../../jobs.sh"

# A job that copies in.jsonl to standard output, and gives the line and reason of each bad row in bad.csv.
copier() {
  cat >job.xml <<END
<job name="copy" format="1">
  <file-input-json id="read" file="in.jsonl">$*</file-input-json>
  <file-output-json from="read" file="-"/>
  <file-output-delimited from="read.reject" file="bad.csv" quote="never"/>
</job>
END
}

usual_copier() {
  copier '<column name="s"/><column name="n" type="long"/><column name="d" type="decimal" scale="2"/>'
}

test_keys_come_in_any_order_and_spacing() {
  usual_copier
  printf '\357\273\277{"s":"a","n":1,"d":1.5}\r\n\n { "d" : -0.05 ,\t"n":-0, "s" : "" } \n \r\n' >in.jsonl
  printf '{"x":{"s":[1,{"n":"}"}]},"n":1e3,"t":"other"}\n{}\n{"s":12.50,"n":"7","d":null}' >>in.jsonl
  run 0 millrace run job.xml
  is stdout <<'END'
{"s":"a","n":1,"d":1.50}
{"s":"","n":0,"d":-0.05}
{"s":null,"n":1000,"d":null}
{"s":null,"n":null,"d":null}
{"s":"12.50","n":7,"d":null}
END
}

test_values_are_exact() {
  copier '<column name="s"/><column name="n" type="long"/><column name="d" type="decimal"/>' \
    '<column name="r" type="double"/><column name="b" type="boolean"/><column name="x" type="bytes"/>' \
    '<column name="t" type="date" pattern="dd/MM/yyyy"/>'
  cat >in.jsonl <<'END'
{"s":"\"\\\/\b\f\n\r\t\u0000","n":9223372036854775807,"d":1.50,"r":1e-7,"b":true,"x":"00ff","t":"29/02/2024"}
{"s":"é\u00e9\ud83d\ude00😀\ud83d","n":-9223372036854775808,"d":1.5,"r":"NaN","b":false,"x":"","t":null}
{"\u0073":"escaped key","n":999999999999999999,"d":-12345678901234567890123456789012345678901.000}
END
  run 0 millrace run job.xml
  is stdout <<'END'
{"s":"\"\\/\b\f\n\r\t\u0000","n":9223372036854775807,"d":1.50,"r":1.0E-7,"b":true,"x":"00FF","t":"29/02/2024"}
{"s":"éé😀😀\ud83d","n":-9223372036854775808,"d":1.5,"r":"NaN","b":false,"x":"","t":null}
{"s":"escaped key","n":999999999999999999,"d":-12345678901234567890123456789012345678901.000,"r":null,"b":null,"x":null,"t":null}
END
}

test_a_key_may_be_spelled_otherwise_than_its_column() {
  copier '<column name="order_id" type="int"/><column name="année"/><column name="line_11"/>' \
    '<column name="e"/><column name="E"/><column name="exact" query="exact"/>'
  cat >in.jsonl <<'END'
{"order_id":1,"année":"a","line_11":"b","e":"c","E":"d","exact":"e"}
{"ORDER_ID":2,"ANNÉE":{"a": 1},"Line11":"b","E":"d","EXACT":"no"}
{"orderId":"x","Order-ID":"y","order_id":3,"line_1_1":"no","_année":"no"}
{"order_id":null,"Order ID":4}
{" Order Id ":5,"x":{"ORDER_ID":0}}
{"orderId":6,"OrderId":7}
END
  run_alike 0
  is stdout <<'END'
{"order_id":1,"année":"a","line_11":"b","e":"c","E":"d","exact":"e"}
{"order_id":2,"année":"{\"a\":1}","line_11":"b","e":null,"E":"d","exact":null}
{"order_id":3,"année":null,"line_11":null,"e":null,"E":null,"exact":null}
{"order_id":null,"année":null,"line_11":null,"e":null,"E":null,"exact":null}
{"order_id":5,"année":null,"line_11":null,"e":null,"E":null,"exact":null}
END
  has bad.csv 'order_id: two keys fit the name'
}

test_a_number_in_quotes_is_read_as_in_a_flat_file() {
  usual_copier
  printf '%s\n' '{"n":1.000,"d":1.500}' '{"n":" 2 ","d":" "}' '{"n":"1.000"}' '{"d":"1.200,50"}' >in.jsonl
  run_alike 0
  printf '%s\n' '{"s":null,"n":1,"d":1.50}' '{"s":null,"n":2,"d":null}' | is stdout
  has bad.csv '"1.000" is not a whole number. To read it' 'set decimal-separator=","'

  sed -i 's/id="read"/& decimal-separator="," thousands-separator="."/' job.xml
  printf '%s\n' '{"s":2.5,"d":2.5}' '{"n":1.500}' >>in.jsonl
  run_alike 0
  is stdout <<'END'
{"s":null,"n":1,"d":1.50}
{"s":null,"n":2,"d":null}
{"s":null,"n":1000,"d":null}
{"s":null,"n":null,"d":1200.50}
{"s":"2.5","n":null,"d":2.50}
END
}

test_files_that_were_joined_or_are_empty() {
  copier '<column name="n" type="int"/>'
  printf '\357\273\277%s' $'{"n":1}\r\n' '' $'{"n":2}\r\n' >in.jsonl
  run_alike 0
  printf '{"n":%d}\n' 1 2 | is stdout
  echo >in.jsonl
  run 0 millrace run job.xml
  has stderr 'in.jsonl: it is empty'
}

test_a_time_since_1970_is_named() {
  copier '<column name="t" type="timestamp"/>'
  echo '{"t":1709596800000}' >in.jsonl
  run 1 millrace run job.xml
  has stderr 'milliseconds since 1970'
}

# Each bad line follows a good one, so that the kernel has its guesses.
test_bad_lines_say_why() {
  local line reason good='{"s":"a","n":1,"d":1.25}'
  usual_copier
  while IFS='|' read -r line reason; do
    printf "%s\n$line\n%s\n" "$good" "$good" >in.jsonl
    run 0 millrace run job.xml
    printf '%s\n' "$good" "$good" | is stdout
    has bad.csv "$reason"
  done <<'END'
{"s":"a","n":01,"d":1.25}|without leading zeros
{"s":"a","n":-,"d":1.25}|expected a digit
{"s":"a","n":+1,"d":1.25}|expected a value
{"s":"a","n":1,"d":1.}|expected a digit
{"s":"a","n":1,"d":1.2.5}|expected a comma or }
{"s":"a","n":1.5,"d":1.25}|n: "1.5" is not a whole number
{"s":"a","n":9223372036854775808}|out of range for the type long
{"s":"a","n":1,"d":1.255}|more digits after the point
{"s":"a","n":1,"d":1e99999}|past the limit
{"s":"a","n":1,"d":1.25,}|expected a key in double quotes
{"s":"a","n":1,"d":1.25|expected a comma or }, but it ends there
{"s":"a","n":1,"d":1.25},|expected nothing after the value
{"s":"a","n":1,"s":"b"}|s: the key is there twice
{"s":"a\\x"}|expected an escape
{"s":"a\\u12"}|expected an escape
{"s":"a\tb"}|in place of a control character
{"s":"\351"}|expected UTF-8
{"s":"\355\240\200"}|expected UTF-8
{"s":"a|expected a closing quote
{"other":[1,]}|expected a value
{"s":nul}|expected a value
[7]|expected an object
null|expected an object
END
}

test_the_kernel_agrees_with_the_reader() {
  local level
  usual_copier
  # Numbers and text of every length, in half of which one byte is changed.
  awk 'function digits(n, s) { for (s = ""; n > 0; n--) s = s int(rand() * 10); return s }
    function number() { return (rand() < 0.3 ? "-" : "") int(1 + rand() * 9) digits(int(rand() * 20)) }
    BEGIN {
      srand(1); marks = "\"\\{}[],: .-+eE0919x\t"
      for (i = 0; i < 6000; i++) {
        line = "{\"s\":\"" digits(int(rand() * 70)) "\",\"n\":" number() ",\"d\":" number()
        line = line (rand() < 0.8 ? "." digits(1 + int(rand() * 2)) : "") "}"
        at = 1 + int(rand() * length(line))
        if (i % 2) line = substr(line, 1, at - 1) substr(marks, 1 + int(rand() * length(marks)), 1) substr(line, at + 1)
        print line
      }
    }' >in.jsonl
  # A batch of one line has no guesses.
  millrace run job.xml --quiet --batch-rows 1 >expected
  mv bad.csv expected.csv
  [ "$(wc -l <expected)" -gt 3000 ] && [ "$(wc -l <expected.csv)" -gt 1000 ]
  for level in portable avx2 avx512; do
    MILLRACE_SIMD=$level millrace run job.xml --quiet --batch-rows 3 | is expected
    is bad.csv <expected.csv
  done
  # A bad line sends its batch to the picker, so only the good ones fill the kernel's tiles.
  mv expected in.jsonl
  for level in portable avx2 avx512; do
    MILLRACE_SIMD=$level millrace run job.xml --quiet | is in.jsonl
  done
}

test_errors_count_lines() {
  usual_copier
  sed -i /reject/d job.xml
  printf '{}\n\n{"n":"x"}\n' >in.jsonl
  run 1 millrace run job.xml
  has stderr 'in.jsonl: line 3' 'n: "x" is not a whole number'
}

test_limits() {
  usual_copier
  printf '{}\n{"x":%s}\n' "$(printf '[%.0s' {1..100000})" >in.jsonl
  run 0 millrace run job.xml
  has bad.csv 'at most 256 levels'

  printf '{"s":"%01000000d","n":1,"d":null}\n' 0 0 >in.jsonl
  millrace run job.xml --quiet | cmp - in.jsonl
  run 1 millrace run job.xml --set read.file=- --set read.max-record-size=5000000 \
    < <(echo -n '{"s":"'; head -c 6M /dev/zero | tr '\0' x)
  has stderr 'line 1: a value that must be held whole is longer than 5000000 bytes'
}

test_it_needs_columns() {
  copier
  run 2 millrace run job.xml
  has stderr 'no columns'
}

test_a_snapshot_reads_back_with_the_schema_of_its_source() {
  printf '       %s\n' '01 R.' '05 R-ID PIC S9(4) COMP.' '05 DAY-OF PIC 9(8).' '05 G OCCURS 2.' '10 N PIC 9V9.' >r.cpy
  {
    unhex 7FFF
    ebcdic 20240305 1520
  } >in.dat
  job <<'END'
<file-input-json id="before" file="out/snapshot.jsonl" schema-of="today.line" if-missing="empty"/>
<java from="before">System.out.println(R_ID + " " + DAY_OF + " " + G[1].N);</java>
<file-input-ebcdic id="today" file="in.dat" copybook="r.cpy">
  <output name="line" record="R"><field name="DAY-OF" type="date" pattern="yyyyMMdd"/></output>
</file-input-ebcdic>
<file-output-json from="today.line" file="out/snapshot.jsonl"/>
END
  run 1 millrace run job.xml --set before.if-missing=fail
  run 0 millrace run job.xml
  is stdout </dev/null
  run_alike 0
  echo '32767 2024-03-05 2.0' | is stdout

  echo '{"other":1}' >out/snapshot.jsonl
  run 1 millrace run job.xml
  has stderr 'the key "other" has no field here'
  ln -sf nowhere out/snapshot.jsonl
  run 1 millrace run job.xml
  has stderr 'cannot open'
}

run_tests
