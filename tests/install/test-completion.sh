#!/bin/bash
# shellcheck source=tests/install/support.sh
. "$(dirname "$0")/support.sh"

# offers EXPECTED WORD...
offers() {
  bash_offers "$SOURCE/packaging/millrace.bash" "${@:2}" | paste -s -d ' ' >offers
  is offers <<<"$1"
}

test_commands_and_components() {
  offers 'decode design' de
  offers '--help --version' --
  offers 'log-row' components log-r
  offers 'trigger' components trig
  offers '' nonsense ''
}

test_options_but_not_the_hidden_ones() {
  offers '--record-format --record-length --record-prefix --record-suffix' decode a.dat --record-
  offers '--help --port --no-browser' design -
}

test_the_values_of_an_option() {
  offers 'jsonl json' decode --to js
  offers 'jsonl json' decode --to = js
  offers 'svg mermaid' graph --to ''
  offers 'debug' run --log-level d
  offers 'cobol snake' inspect --names ''
  offers '' run --threads ''
  offers '' run -c ''
}

test_files_are_left_to_the_shell() {
  offers '<default>' run ''
  offers '<default>' run --quiet ''
  offers '<default>' decode --copybook ''
  offers '<default>' decode -o ''
  offers '<dirnames>' decode --under ''
}

test_completing_runs_nothing() {
  cp -R --no-preserve=mode "$SOURCE/examples/enrich-orders/." .
  rm -rf out
  offers '<default>' run job.xml --report report.json ''
  [ ! -e out ] && [ ! -e report.json ]
}

run_tests
