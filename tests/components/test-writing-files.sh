#!/usr/bin/env bash
# Appending, splitting, a file for each key, encodings and quotes.
# shellcheck source=tests/jobs.sh
. "$(dirname "$0")/../jobs.sh"

# copy COMPONENT ATTRIBUTE...: a job that writes the rows of in.csv. Its rejects go to standard output if
# REJECTS is set.
copy() {
  job <<END
<file-input-delimited id="read" file="in.csv" null="NULL"/>
<file-output-$1 id="write" from="read" ${*:2}/>
${REJECTS:+<map id='m' from='write.reject'><output name='o'><column name='reason'/></output></map><log-row from='m'/>}
END
}

# listing FOLDER: every file's name and bytes.
listing() { (cd "$1" && find . -type f -print0 | sort -z | xargs -0 -r grep -a -H '') | sed 's/^..//'; }

# files_alike STATUS: expects the same in out/ under each setting, and leaves its listing in `files`.
files_alike() {
  local setting
  for setting in '1 2048' '2 1' '7 3' '7 100'; do
    rm -rf out
    run "$1" millrace run job.xml --quiet --threads "${setting% *}" --batch-rows "${setting#* }"
    listing out >files
    [ -e first.files ] || cp files first.files
    is files <first.files
  done
  rm first.files
}

# appended OLD NEW: expects all.csv to go from one to the other. Both are formats for printf.
appended() {
  printf '%b' "$1" >all.csv
  run 0 millrace run job.xml
  printf '%b' "$2" | is all.csv
}

test_append_writes_a_header_only_to_an_empty_file() {
  printf 'k,v\na,1\n' >in.csv
  copy delimited 'file="all.csv" append="true"'
  run 0 millrace run job.xml
  run 0 millrace run job.xml
  printf 'k,v\na,1\na,1\n' | is all.csv
  appended '' 'k,v\na,1\n'
  appended '\xEF\xBB\xBF' '\xEF\xBB\xBFk,v\na,1\n'
  [ -z "$(find . -name '.millrace*')" ]
}

test_append_fits_the_file_as_it_is() {
  printf 'k,v\na,1\n' >in.csv
  copy delimited 'file="all.csv" append="true"'
  appended 'k,v' 'k,v\na,1\n'
  appended 'k,v\nz,0' 'k,v\nz,0\na,1\n'
  appended '\xEF\xBB\xBF"k","v"\r\nz,0' '\xEF\xBB\xBF"k","v"\r\nz,0\r\na,1\r\n'
  appended 'k,v\rz,0\r' 'k,v\rz,0\ra,1\r'
  echo 'k,v' >in.csv
  appended 'k,v\nz,0' 'k,v\nz,0'
}

test_append_refuses_another_header() {
  printf 'k,v\na,1\n' >in.csv
  copy delimited 'file="all.csv" append="true"'
  local old
  for old in 'v,k\n' 'k,v,w\n' 'k\n' 'k,vv\n' 'k;v\n' 'z,0\n' '\xFF\xFEk\0,\0v\0\n\0'; do
    printf '%b' "$old" >all.csv
    run 1 millrace run job.xml
    has stderr 'all.csv: cannot append'
    printf '%b' "$old" | cmp - all.csv
  done
}

test_a_failed_subjob_appends_nothing() {
  printf 'k,v\na,1\nshort\n' >in.csv
  copy delimited 'file="all.csv" append="true"'
  run_alike 1
  [ ! -e all.csv ]
  printf 'k,v\nz,0' | tee all.csv >old
  run_alike 1
  is all.csv <old
}

test_appends_at_once_never_mix() {
  local i pids=()
  job <<'END'
<context name="first"/><context name="second"/>
<file-input-delimited id="read" file="in.csv"/>
<file-output-delimited from="read" file="${first}" append="true"/>
<file-output-delimited from="read" file="${second}" append="true"/>
END
  { echo n && seq 60000; } >in.csv
  for i in 0 1 0 1 0 1; do
    millrace run job.xml --quiet -c first="$i.csv" -c second="$((1 - i)).csv" &
    pids+=($!)
  done
  for i in "${pids[@]}"; do wait "$i"; done
  { echo n && for i in "${pids[@]}"; do seq 60000; done; } >expected
  cmp 0.csv expected
  cmp 1.csv expected

  ln 0.csv same.csv
  run 1 millrace run job.xml -c first=0.csv -c second=same.csv
  has stderr 'writes this file too'
  cmp 0.csv expected
}

test_json_lines_append() {
  printf 'k\na\n' >in.csv
  copy json 'file="all.csv" append="true"'
  appended '{"k":"z"}' '{"k":"z"}\n{"k":"a"}\n'
  echo '[]' >all.csv
  run 1 millrace run job.xml
  has stderr 'does not start with an object'
  copy json 'file="all.json" append="true"'
  run 1 millrace run job.xml
  has stderr 'an array cannot be appended to'
}

test_parts() {
  { echo n && seq 5; } >in.csv
  copy delimited 'file="out/n.csv" split-rows="2"'
  files_alike 0
  printf 'n-0000%s\n' 1.csv:{n,1,2} 2.csv:{n,3,4} 3.csv:{n,5} | is files
  copy json 'file="out/{part}.json" split-rows="3"'
  files_alike 0
  printf '0000%s\n' 1.json:{[,'{"n":"1"},','{"n":"2"},','{"n":"3"}',]} 2.json:{[,'{"n":"4"},','{"n":"5"}',]} | is files
}

test_parts_of_an_earlier_run_go_only_on_success() {
  { echo n && seq 4; } >in.csv
  copy delimited 'file="out/{part}" split-rows="1" header="false"'
  run 0 millrace run job.xml
  echo mine >out/02024
  printf 'n\n7\n8,9\n' >in.csv
  run 1 millrace run job.xml
  listing out >files
  printf '%s\n' 0000{1:1,2:2,3:3,4:4} 02024:mine | is files
  printf 'n\n7\n8\n' >in.csv
  run 0 millrace run job.xml
  listing out >files
  printf '%s\n' 0000{1:7,2:8} 02024:mine | is files
  echo n >in.csv
  run 0 millrace run job.xml
  [ "$(echo out/*)" = 'out/00001 out/02024' ]
  [ ! -s out/00001 ]
}

test_a_value_stays_within_its_name() {
  printf '%s\n' k,v ../up,1 ..,2 /etc/x,3 ,4 NULL,5 %null,6 'a\b,7' é,8 -,9 ..,10 >in.csv
  copy delimited 'file="out/{k}" header="false"'
  files_alike 0
  is files <<'END'
%25null:%null,6
%2E.:..,2
%2E.:..,10
%2E.%2Fup:../up,1
%2Fetc%2Fx:/etc/x,3
%empty:,4
%null:,5
-:-,9
a%5Cb:a\b,7
é:é,8
END
}

test_several_values_and_parts_in_a_path() {
  printf '%s\n' a,b,c x_y,z,1 x,y_z,1 x,y_z,1 x,y_z,2 >in.csv
  copy delimited 'file="out/c={c}/{a}_{b}.csv" header="false" split-rows="1"'
  files_alike 0
  is files <<'END'
c=1/x%5Fy_z-00001.csv:x_y,z,1
c=1/x_y_z-00001.csv:x,y_z,1
c=1/x_y_z-00002.csv:x,y_z,1
c=2/x_y_z-00001.csv:x,y_z,2
END
}

test_a_name_that_is_too_long_is_a_bad_row() {
  printf 'k\n%0220d\n%0221d\n' 0 0 >in.csv
  REJECTS=1 copy delimited 'file="out/{k}"'
  run_alike 0
  is stdout <<<"its file's name would be longer than 220 bytes"
  [ "$(ls out)" = "$(printf %0220d 0)" ]
}

test_many_keys_need_few_descriptors() {
  seq 40000 | awk 'BEGIN { print "k,v" } { printf "%d,%0400d\n", $1 % 4 ? $1 * 7919 % 1500 : 1499 + $1 % 8, $1 }' >in.csv
  copy delimited 'file="out/{k}" header="false"'
  (ulimit -n 40 && run 0 millrace run job.xml --threads 3)
  listing out | cut -d : -f 2 | cmp - <(tail -n +2 in.csv | sort -s -t , -k 1,1)
  listing out | awk -F '[:,]' '$1 != $2 { exit 1 }'
}

test_too_many_files_are_refused() {
  { echo n && seq 100000; } >in.csv
  copy delimited 'file="out/{n}/rows.csv"'
  run 1 millrace run job.xml
  has stderr 'a step can write at most 99999 files'
  [ -z "$(ls -A out)" ]
}

test_keys_never_share_a_file() {
  printf 'k\na\nb\n' >in.csv
  mkdir out
  ln -s a out/b
  copy delimited 'file="out/{k}"'
  run 1 millrace run job.xml
  has stderr 'other rows go to this file under another name'
  rm out/b
  job <<'END'
<file-input-delimited id="read" file="in.csv"/>
<file-output-delimited from="read" file="out/{k}"/>
<file-output-json from="read" file="out/b"/>
END
  run 1 millrace run job.xml
  has stderr 'writes this file too'
  [ -z "$(ls -A out)" ]
}

test_append_by_key() {
  printf 'k\na\nb\n' >in.csv
  copy delimited 'file="out/{k}" append="true"'
  run 0 millrace run job.xml
  printf 'k\nc\nb\n' >in.csv
  run 0 millrace run job.xml
  printf 'k\nb\nd\n' | tee out/d >in.csv
  echo other >out/d
  run 1 millrace run job.xml
  listing out >files
  printf '%s\n' a:{k,a} b:{k,b,b} c:{k,c} d:other | is files
}

test_rejects_by_key_stop_at_the_failure() {
  { echo n && seq 300; } >in.csv
  job <<'END'
<file-input-delimited id="read" file="in.csv" max-rejects="11"><column name="n" length="1"/></file-input-delimited>
<map id="m" from="read.reject"><output name="o"><column name="record"/></output></map>
<file-output-delimited from="m" file="out/{record}" header="false"/>
END
  files_alike 1
  has files 11:11 21:21
  lacks files 23:23
}

test_braces_in_a_folder_that_exists() {
  mkdir '{x}'
  printf 'k\na\n' >in.csv
  copy delimited 'file="{x}/{{{k}}}.csv"'
  run 0 millrace run job.xml
  is '{x}/{a}.csv' <in.csv
}

test_encodings() {
  local encoding
  printf 'k,é\nä,1\nb,2\n' >in.csv
  for encoding in windows-1252 ISO-8859-15 UTF-16BE IBM037 GB18030; do
    copy delimited "file=\"$encoding\" encoding=\"$encoding\" append=\"true\""
    run 0 millrace run job.xml
    run 0 millrace run job.xml --batch-rows 1
    { cat in.csv && tail -n +2 in.csv; } | iconv -f UTF-8 -t "$encoding" | cmp - "$encoding"
  done
  copy delimited 'file="-" encoding="UTF-16"'
  run_alike 0
  { unhex FFFE && iconv -f UTF-8 -t UTF-16LE in.csv; } | cmp - stdout
  copy delimited 'file="-" byte-order-mark="true"'
  run_alike 0
  { unhex EFBBBF && cat in.csv; } | cmp - stdout
}

test_a_character_that_the_encoding_lacks_is_a_bad_row() {
  printf 'k\na\n5 €\né\nx\U000E0041\n' >in.csv
  REJECTS=1 copy delimited 'file="out.csv" encoding="ISO-8859-1"'
  run_alike 0
  has stdout 'ISO-8859-1 has no "€" (U+20AC)' '(U+E0041)'
  printf 'k\na\n\xE9\n' | cmp - out.csv
}

test_quotes_and_escapes() {
  printf '%s\n' k,v "it's,\"a,\"\"b\"\"\"" 'c\d,"e' 'f"' >in.csv
  copy delimited "file=\"-\" quote-char=\"'\""
  run_alike 0
  printf '%s\n' k,v "'it''s','a,\"b\"'" "c\\d,'e" "f'" | is stdout
  copy delimited 'file="-" escape="\"'
  run_alike 0
  printf '%s\n' k,v "it's"',"a,\"b\""' '"c\\d","e' 'f"' | is stdout

  local quote
  for quote in needed always never; do
    copy delimited "file=\"escaped.csv\" escape=\"\\\" quote=\"$quote\""
    run 0 millrace run job.xml
    copy delimited 'file="-"'
    run 0 millrace run job.xml --set read.file=escaped.csv --set "read.escape=\\"
    is stdout <in.csv
  done
}

test_what_cannot_be_written_is_refused() {
  local attributes message
  printf 'key,€\na,1\n' >in.csv
  while IFS='|' read -r attributes message; do
    copy delimited "$attributes"
    run 1 millrace run job.xml
    has stderr "$message"
  done <<'END'
file="out/{kye}.csv"|{kye} is not a column of the input
file="out/{part}.csv"|A part number needs split-rows
file="out/{key}{€}"|need a mark such as _ between them
file="out/{key}/"|names a folder
file="-" split-rows="1"|standard output cannot be split
file="x" split-rows="1" append="true"|do not go together
file="x" encoding="ASCII//TRANSLIT"|unknown encoding
file="x" encoding="klingon"|unknown encoding
file="x" encoding="ISO-8859-1"|the header: ISO-8859-1 has no "€"
file="x" encoding="windows-1252" byte-order-mark="true"|windows-1252 has none
file="x" escape=","|could not be read back
END
  [ ! -e x ]
  [ ! -e out ]
}

test_a_name_that_promises_compression_gets_it() {
  local kind rows setting
  for rows in 1 60000; do
    numbered_rows "$rows"
    for kind in gz:gzip zst:zstd; do
      job <<END
$(reader)
<file-output-delimited from="read" file="plain.csv"/>
<file-output-delimited id="packed" from="read" file="rows.csv.${kind%:*}"/>
END
      for setting in 2048 7; do
        run 0 millrace run job.xml --batch-rows "$setting"
        "${kind#*:}" -dc "rows.csv.${kind%:*}" | is plain.csv
        cp "rows.csv.${kind%:*}" "packed.$setting"
      done
    done
    cmp packed.2048 packed.7 || fail "the bytes of zstd depend on the batches"
  done
  run 2 millrace run job.xml --set packed.append=true
  has stderr 'zstd is for one named file'
  run 0 millrace run job.xml --set packed.compression=none
  is rows.csv.zst <plain.csv
  job <<<"$(reader)<filter id='none' from='read' condition='false'/><file-output-json from='none' file='none.jsonl.gz'/>"
  run 0 millrace run job.xml
  gzip -dc none.jsonl.gz >none || fail "no rows give no sound file"
  is none </dev/null
}

test_what_others_write_to_is_not_compressed() {
  local packed file
  rows a:1
  mkfifo pipe
  exec 3<>pipe
  for packed in 'compression="gzip"' 'zip-entry="a.csv"'; do
    for file in - /dev/stdout /dev/stderr; do
      job <<<"$(reader)<file-output-delimited from='read' file='$file' $packed/>"
      run 2 millrace run job.xml
      has stderr 'is for one named file'
    done
    job <<<"$(reader)<file-output-delimited from='read' file='pipe' $packed/><file-output-json from='read' file='pipe'/>"
    run 1 millrace run job.xml
    has stderr 'pipe: ' ' too, '
    job <<<"$(reader)<file-output-json from='read' file='pipe'/><file-output-delimited from='read' file='pipe' $packed/>"
    run 1 millrace run job.xml
    has stderr 'pipe: ' ' too, '
  done
}

run_tests
