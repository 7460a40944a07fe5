#!/bin/bash
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

show() { MANWIDTH=1000 run 0 man --warnings=w --local-file "$(dirname "$MILLRACE")/millrace.1"; }

test_it_formats_without_a_warning() {
  show
  is stderr </dev/null
  lacks stdout @
  has stdout 'For a Talend job, \n, \t and' "--when 'NAME: CONDITION'" 'KIND == "FL"'
}

test_each_command_has_all_the_options_of_its_help() {
  local command
  show
  for command in $(millrace --help | awk '/^  [a-z]/ { print $1 }'); do
    awk -v title="MILLRACE ${command^^}" '/^[A-Z]/ { within = $0 == title } within' stdout >section
    has section "millrace $command"
    millrace "$command" --help | sed -nE 's/^  (-., )?(--[^ ]*).*/\2/p' >expected
    sed -nE 's/^ *As for [a-z]*: (.*)\.$/\1/p; s/^ {7}(-., )?(--[^ ]*).*/\2/p' section | sed 's/, /\n/g' >listed
    is listed <expected
    cat listed >>all
  done
  has all --threads --copybook --no-browser
}

run_tests
