#!/bin/bash
# What the linker lets pass.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# Of two members of a library that define a name, it would take either, and say nothing.
test_no_name_is_defined_twice() {
  nm -g --defined-only "$(dirname "$MILLRACE")/libmillrace.a" | awk '$3 ~ /^mr_/ { print $3 }' | sort >names
  has names mr_run_new
  uniq -d names >twice
  is twice </dev/null
}

run_tests
