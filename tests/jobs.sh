# shellcheck shell=bash
# For tests that run small jobs. It brings tap.sh with it.
# shellcheck source=tests/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

# job: wraps standard input in <job>, as job.xml. The input starts on line 2.
job() {
  {
    echo '<job name="test" format="1">'
    cat
    echo '</job>'
  } >job.xml
}

# rows NAME:NUMBER...: writes in.dat, with a record of eight letters and three digits for each.
rows() {
  local row
  for row in "$@"; do printf '%-8s%03d' "${row%:*}" "${row##*:}"; done | iconv -f UTF-8 -t IBM037 >in.dat
}

# numbered_rows N: the same for rows named r1 to rN, whose number is theirs modulo 1000.
numbered_rows() {
  seq "$1" | awk '{ printf "r%-7d%03d", $1, $1 % 1000 }' | iconv -f UTF-8 -t IBM037 >in.dat
}

# reader ATTRIBUTE...: one line for a step `read` that gives those rows as `name` and `n`.
# shellcheck disable=SC2120
reader() {
  echo "<file-input-ebcdic id=\"read\" file=\"in.dat\" $*>" \
    '<column name="name" picture="X(8)"/><column name="n" picture="9(3)"/></file-input-ebcdic>'
}

# json_reader ID NAME:TYPE...: a step that reads ID.jsonl.
json_reader() {
  local column
  echo -n "<file-input-json id=\"$1\" file=\"$1.jsonl\">"
  for column in "${@:2}"; do echo -n "<column name=\"${column%:*}\" type=\"${column#*:}\"/>"; done
  echo '</file-input-json>'
}

# run_alike STATUS ARGUMENT...: runs job.xml under several settings, and expects the same output, messages and
# counts from each. Leaves those of the last in stdout, stderr and counts.
run_alike() {
  local status=$1 setting file
  shift
  for setting in '1 2048' '2 2048' '2 1' '7 3' '7 100'; do
    run "$status" millrace run job.xml --quiet --report report.json \
      --threads "${setting% *}" --batch-rows "${setting#* }" "$@"
    sed -E 's/, "(seconds|peak_memory)": [0-9.]+//g' report.json >counts
    for file in stdout stderr counts; do
      [ -e "first.$file" ] || cp "$file" "first.$file"
      is "$file" <"first.$file" || fail "$file differs with threads and batch rows $setting"
    done
  done
  rm first.*
}
