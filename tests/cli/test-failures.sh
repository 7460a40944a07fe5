#!/bin/bash
# What a run that goes wrong says, what it exits with, and what it leaves behind.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../jobs.sh"

packed_layout() {
  printf '       01 R.\n         05 NAME PIC X(2).\n         05 AMOUNT PIC S9(3)V99 COMP-3.\n' >r.cpy
  mkdir out
  echo old >out/r.csv
}

old_output_is_untouched() {
  echo old | is out/r.csv
  [ "$(ls -A out)" = r.csv ] || fail "litter: $(ls -A out)"
}

# eventually COMMAND...: waits until it succeeds.
eventually() {
  for _ in $(seq 2000); do
    if "$@"; then return; fi
    sleep 0.01
  done
  fail "never happened: $*"
}

has_output_open() { find "/proc/$1/fd" -lname "$PWD/out/*" | grep -q .; }

test_a_bad_packed_field() {
  packed_layout
  unhex C1C1 00150C C2C2 004B2C C3C3 00100D >r.dat
  run 1 millrace decode r.dat --copybook r.cpy -o out/r.csv
  has stderr 'r.dat: record 2, byte 7: AMOUNT (S9(3)V99 COMP-3) holds 00 4B 2C, which is not packed decimal'
  old_output_is_untouched
}

test_a_short_last_record() {
  packed_layout
  unhex C1C1 00150C C2C2 00150C C3C3 00 >r.dat
  run 1 millrace decode r.dat --copybook r.cpy -o out/r.csv
  has stderr 'r.dat: record 3, byte '
  old_output_is_untouched
}

test_a_missing_file() {
  packed_layout
  run 1 millrace decode r.dat --copybook r.cpy -o out/r.csv
  has stderr 'r.dat: cannot ' 'No such file or directory'
  old_output_is_untouched
  run 1 millrace decode r.dat --copybook r.cpy --to csv
  is stdout </dev/null
}

test_a_missing_copybook_is_a_job_that_cannot_be_loaded() {
  run 2 millrace decode r.dat --copybook r.cpy
  has stderr 'r.cpy: cannot ' 'No such file or directory'
}

test_a_file_that_cannot_grow() {
  packed_layout
  numbered_rows 50000
  job <<<"$(reader) <file-output-delimited id='write' from='read' file='out/r.csv'/>"
  (ulimit -f 64 && run 1 millrace run job.xml)
  has stderr 'write: out/r.csv: cannot write: File too large'
  old_output_is_untouched
}

test_a_full_device() {
  rows a:1
  job <<<"$(reader) <file-output-delimited id='write' from='read' file='/dev/full'/>"
  run 1 millrace run job.xml
  has stderr 'write: /dev/full: cannot write: No space left on device'
}

test_a_reader_that_leaves_ends_the_run_quietly() {
  printf '       01 R PIC X(8).\n' >r.cpy
  # The input never ends, so only the closed pipe can end the run.
  {
    status=0
    timeout 60 "$MILLRACE" decode - --copybook r.cpy --record-format fixed </dev/zero 2>stderr || status=$?
    echo "$status" >status
  } | head -n 1 >stdout
  echo 141 | is status
  echo '{"R":""}' | is stdout
  is stderr </dev/null
}

test_a_signal_stops_a_run_that_waits_for_input() {
  packed_layout
  mkfifo r.dat
  exec 3<>r.dat
  for signal in INT:130 TERM:143 KILL:137; do
    "$MILLRACE" decode r.dat --copybook r.cpy --record-format fixed -o out/r.csv --report report.json 2>stderr &
    unhex C1C1 00150C >&3
    eventually has_output_open $!
    kill -s "${signal%:*}" $!
    status=0
    wait $! || status=$?
    [ "$status" = "${signal#*:}" ] || fail "exit status $status after SIG$signal"
    old_output_is_untouched
    [ "$signal" = KILL:137 ] || has stderr "stopped by SIG${signal%:*}"
    [ "$signal" = KILL:137 ] || has report.json "\"exit_code\": ${signal#*:}"
  done
}

test_a_signal_stops_a_run_that_waits_for_its_reader() {
  packed_layout
  numbered_rows 300000
  job <<<"$(reader) <log-row from='read'/> <file-output-delimited from='read' file='out/r.csv'/>"
  mkfifo stalled
  exec 3<>stalled
  "$MILLRACE" run job.xml >stalled 2>stderr &
  read -r -u 3 first
  kill $!
  status=0
  wait $! || status=$?
  [ "$first $status" = 'r1|1 143' ] || fail "read $first, exit status $status"
  old_output_is_untouched
}

test_a_bad_row_ends_a_run_that_waits_for_more() {
  packed_layout
  mkfifo r.dat
  exec 3<>r.dat
  unhex C1C1 00150C C1C1 00150C C1C1 00150C C2C2 004B2C C1C1 00150C >&3
  run 1 timeout 60 "$MILLRACE" decode r.dat --copybook r.cpy --record-format fixed --batch-rows 1 --threads 2
  has stderr 'record 4, byte 17'
}

test_the_input_is_never_replaced() {
  packed_layout
  unhex C1C1 00150C >r.dat
  run 2 millrace decode r.dat --copybook r.cpy -o ./r.dat
  has stderr './r.dat is the input'
  run 2 millrace decode '*.dat' --copybook r.cpy --rejects r.dat
  unhex C1C1 00150C | cmp - r.dat
}

run_tests
