# shellcheck shell=bash
# For the checks of the ways to install. It brings tap.sh with it.
# shellcheck source=tests/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tap.sh"

# The builds of these checks are no part of the one that started them.
unset MAKEFLAGS MAKELEVEL

# As run_tests, for a script that no harness reads: the exit status says whether all passed.
run_checks() { run_tests | awk '{ print; fflush() } /^not ok/ { failed = 1 } END { exit failed }'; }

# check_installed PREFIX
check_installed() { MILLRACE=$1/bin/millrace bash "$SOURCE/tests/install/installed.sh"; }

# without_node COMMAND...
without_node() {
  local tool
  mkdir -p no-node
  for tool in node npm npx; do
    printf '#!/bin/sh\ntouch "%s"\nexit 127\n' "$PWD/no-node/was-run" >"no-node/$tool"
    chmod +x "no-node/$tool"
  done
  PATH=$PWD/no-node:$PATH "$@"
  [ ! -e no-node/was-run ] || fail "Node was run"
}

# nothing_is_left PREFIX: but for the folders that programs share.
nothing_is_left() {
  find "$1" ! -type d -o -name '*millrace*' >left
  is left </dev/null
}

# bash_offers SCRIPT WORD...: what that completion script gives for the last word. `compopt` works only at a
# prompt, so its stand-in prints what is asked of it.
bash_offers() (
  # shellcheck disable=SC2317
  compopt() { echo "<$2>"; }
  # shellcheck source=packaging/millrace.bash
  . "$1"
  COMP_WORDS=("$MILLRACE" "${@:2}")
  COMP_CWORD=$(($# - 1))
  "$(complete -p millrace | awk '{ print $3 }')" "$MILLRACE" "${!#}"
  [ "${#COMPREPLY[@]}" = 0 ] || printf '%s\n' "${COMPREPLY[@]}"
)
