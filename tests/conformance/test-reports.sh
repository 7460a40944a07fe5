#!/bin/bash
# The cases in reports/. Each is read with its format worked out and with it given, and written again.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# check CASE FORMAT OPTION...
check() {
  local case=$SOURCE/tests/conformance/reports/$1 format=$2
  shift 2
  unhex "$(cat "$case/data.hex")" >data
  run 0 millrace decode data --copybook "$case/layout.cpy" "$@"
  is stdout <"$case/expected.jsonl"
  run 0 millrace decode data --copybook "$case/layout.cpy" --record-format "$format" "$@"
  is stdout <"$case/expected.jsonl"
  run 0 millrace encode "$case/expected.jsonl" --copybook "$case/layout.cpy" --record-format "$format" "$@" -o again
  run 0 millrace decode again --copybook "$case/layout.cpy" "$@"
  is stdout <"$case/expected.jsonl"
}

test_ascii_overpunch() { check ascii-overpunch text --encoding ASCII; }
test_blank_numbers() { check blank-numbers fixed; }
test_blocked_variable() { check blocked-variable blocked; }
test_decimal_comma() { check decimal-comma fixed --encoding 273 --decimal-point comma; }
test_fields_after_odo() { check fields-after-odo rdw; }
test_header_trailer() { check header-trailer fixed --first RUN-HEAD --middle RUN-LINE --last RUN-TAIL; }
test_hex_float() { check hex-float fixed; }
test_p_scaling() { check p-scaling fixed; }
test_sync_slack() { check sync-slack fixed; }

test_type_gives_length() {
  check type-gives-length content \
    --when 'FARM: KIND == "FM"' --when 'PLOT: KIND == "FL"' --when 'HARVEST: KIND == "HV"'
}

run_tests
