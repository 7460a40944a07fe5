# shellcheck shell=bash
# For tests of `millrace decode`. It brings jobs.sh with it.
# shellcheck source=tests/jobs.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../../jobs.sh"

# copybook ENTRY...: writes in.cpy.
copybook() { printf '       %s.\n' "$@" >in.cpy; }

# fixed RECORD...: writes in.dat, in EBCDIC.
fixed() { ebcdic "$@" >in.dat; }

# variable RECORD...: the same with a length word before each.
variable() {
  local record
  for record in "$@"; do
    unhex "$(printf '%04x0000' $((${#record} + 4)))"
    ebcdic "$record"
  done >in.dat
}

# decode STATUS OPTION...: decodes in.dat, or $DATA, under several settings, and expects the same of each. Leaves
# the rows in stdout, and the messages and the summary in stderr.
decode() {
  local status=$1 setting simd threads rows file
  shift
  for setting in 'portable 2 1' 'avx2 7 3' 'avx512 1 2048'; do
    read -r simd threads rows <<<"$setting"
    MILLRACE_SIMD=$simd run "$status" millrace decode "${DATA:-in.dat}" --copybook in.cpy \
      --threads "$threads" --batch-rows "$rows" "$@"
    sed -i -E 's/ (in|after) [0-9.]+ s//' stderr
    for file in stdout stderr; do
      [ -e "first.$file" ] || cp "$file" "first.$file"
      is "$file" <"first.$file" || fail "$file differs with $setting"
    done
  done
  rm first.*
}

# refused TEXT OPTION...: expects the options to be refused, in those words.
refused() {
  run 2 millrace decode in.dat --copybook in.cpy "${@:2}"
  has stderr "$1"
}
