#!/bin/bash
# Every example gives what its folder `expected` holds: `stdout`, and the files that it writes under `out`.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# check_examples ARGUMENT...
check_examples() {
  local expected name count=0
  for expected in "$SOURCE"/examples/*/expected; do
    name=$(basename "$(dirname "$expected")")
    rm -rf "$name"
    cp -R --no-preserve=mode "$SOURCE/examples/$name" "$name"
    (
      cd "$name"
      rm -rf out
      mkdir out
      run 0 millrace run job.xml "$@"
      [ ! -s stdout ] || mv stdout out/
      diff -ru expected out || fail "$name differs with: $*"
    )
    count=$((count + 1))
  done
  [ "$count" -ge 3 ] || fail "only $count examples were found"
}

test_threads_and_batch_sizes_change_no_byte() {
  for threads in 1 2 7; do
    check_examples --threads "$threads"
    check_examples --threads "$threads" --batch-rows 1
    check_examples --threads "$threads" --batch-rows 3
  done
}

test_instruction_sets_change_no_byte() {
  MILLRACE_SIMD=portable check_examples
  MILLRACE_SIMD=avx2 check_examples
}

test_every_job_passes_check() {
  mapfile -t jobs < <(grep -rl '<job ' "$SOURCE/examples")
  run 0 millrace check "${jobs[@]}"
}

test_a_failing_example_fails_alike_under_every_setting() {
  cp -R --no-preserve=mode "$SOURCE/examples/keep-rejects/." .
  for setting in '1 2048' '2 1' '7 1' '7 3'; do
    rm -rf out
    run 3 millrace run job.xml -c tolerance=1 --quiet --threads "${setting% *}" --batch-rows "${setting#* }"
    has stderr 'readings.dat: record 5, byte 68: ' 'max-rejects="1"' 'give_up: read failed; see out/rejects.jsonl'
    [ "$(ls out)" = rejects.jsonl ]
    head -n 1 expected/rejects.jsonl | is out/rejects.jsonl
  done
}

run_tests
