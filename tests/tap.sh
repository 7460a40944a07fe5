# shellcheck shell=bash
# Sourced by every test script. A test is a function named test_*; `run_tests` at the end of the script runs
# each in an empty folder of its own, stops it at its first failing command, and prints TAP.

: "${MILLRACE:?names the program under test; run the tests with make check}"
SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export SOURCE LC_ALL=C.UTF-8

millrace() { "$MILLRACE" "$@"; }

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

skip() {
  printf '%s' "$1" >"$SKIP_REASON"
  exit 0
}

# run STATUS COMMAND...: expects that exit status, and keeps the output in the files `stdout` and `stderr`.
run() {
  local expected=$1 status=0
  shift
  "$@" >stdout 2>stderr || status=$?
  [ "$status" = "$expected" ] || fail "exit status $status, not $expected: $*" "$(head -n 40 stderr)"
}

# is FILE: expects the file to hold exactly what is on standard input.
is() { diff -u --label expected --label "$1" - "$1" >&2; }

# has FILE TEXT...: expects each text somewhere in the file.
has() {
  local file=$1 text
  for text in "${@:2}"; do
    grep -qF -- "$text" "$file" || fail "$file lacks: $text" "$(head -n 40 "$file")"
  done
}

lacks() {
  if grep -qF -- "$2" "$1"; then fail "$1 holds: $2" "$(head -n 40 "$1")"; fi
}

# unhex HEX...: the bytes. White space is ignored.
unhex() { tr -d ' \n' <<<"$*" | tr a-f A-F | basenc --base16 -d; }

ebcdic() { printf '%s' "$@" | iconv -f UTF-8 -t IBM037; }

run_tests() {
  local scratch names name number=0 status
  scratch=$(mktemp -d)
  # shellcheck disable=SC2064
  trap "rm -rf '$scratch'" EXIT
  mapfile -t names < <(compgen -A function test_)
  echo "1..${#names[@]}"
  for name in "${names[@]}"; do
    number=$((number + 1))
    mkdir "$scratch/$number"
    (
      set -euo pipefail
      SKIP_REASON=$scratch/$number.skip
      cd "$scratch/$number"
      "$name"
    ) >"$scratch/log" 2>&1 </dev/null
    status=$?
    name=${name#test_}
    if [ "$status" != 0 ]; then
      echo "not ok $number - ${name//_/ }"
      sed 's/^/# /' "$scratch/log"
    elif [ -e "$scratch/$number.skip" ]; then
      echo "ok $number - ${name//_/ } # SKIP $(cat "$scratch/$number.skip")"
    else
      echo "ok $number - ${name//_/ }"
    fi
  done
}
