#!/bin/bash
# millrace inspect: the layout, a record with its bytes, and the diagnosis.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

copybook() {
  cat >pay.cpy <<'END'
01 PAY.
  05 NAME   PIC X(10).
  05 GRADE  PIC 99.
  05 AMOUNT PIC S9(3)V99 COMP-3.
  05 HOURS  PIC 9(4) COMP.
END
}

# records COUNT [WORD]: records of pay.cpy, each after the bytes WORD.
records() {
  local names=(C1C4C1404040404040 C7D9C1C3C540404040 D4C1D9C7C1D9C5E340) n
  for ((n = 0; n < $1; n++)); do
    printf '%s %s40 F%dF%d 0%d834C 00%02X' "${2-}" "${names[n % 3]}" $((n / 10 % 10)) $((n % 10)) $((n % 7)) $((n % 50 + 1))
  done | { unhex "$(cat)"; }
}

diagnose() {
  run 0 millrace inspect "$@"
  sed -n '/^Diagnosis/,$p' stdout >diagnosis
}

test_layout_alone() {
  cat >r.cpy <<'END'
01 R.
  05 KIND PIC X.
    88 IS-OLD VALUE 'O'.
  05 N PIC 9 COMP SYNC.
  05 T OCCURS 0 TO 2 DEPENDING ON N.
    10 A PIC 9V9.
    10 B REDEFINES A PIC XX.
END
  run 0 millrace inspect --copybook r.cpy
  is stdout <<'END'
R (r.cpy:1): 8 bytes with every table full
  Offset  Size  Item         Type     Picture
       0     1  05 KIND      string   X
                  88 IS-OLD
       1     1     (slack)
       2     2  05 N         long     9 COMP
       4     2  05 T                  OCCURS 0 TO 2 DEPENDING ON N
       4     2    10 A       decimal  9V9
       4     2    10 B       string   XX REDEFINES A
END
}

test_a_record_with_its_bytes() {
  echo '01 R. 05 N PIC 9. 05 T PIC S9 COMP-3 OCCURS 0 TO 3 DEPENDING ON N. 05 Z PIC X(20). 05 E PIC 9.' >r.cpy
  unhex 001A0000 F0 "$(printf '40%.0s' {1..21})" 001C0000 F2 1C 2D C1 "$(printf '40%.0s' {1..20})" >r.dat
  run 0 millrace inspect r.dat --copybook r.cpy --record-number 2
  sed -n '/^Record/,$p' stdout >record
  is record <<'END'
Record 2, at byte 30: R, 24 bytes
  Offset  Size  Item   Bytes                                Value
       0     1  N      F2                                   2
       1     1  T (1)  1C                                   1
       2     1  T (2)  2D                                   -2
       3    20  Z      C1 40 40 40 40 40 40 40 40 40 40 40  "A"
                       40 40 40 40 40 40 40 40
      23     1  E      40                                   (never set)

Diagnosis
  Record format: rdw; records of 22 to 24 bytes.
  All records fit: 2.
END
  run 1 millrace inspect r.dat --copybook r.cpy --record-number 3
  has stderr 'there is no record 3'
}

test_a_bad_value_far_into_the_file() {
  copybook
  records 50 >some.dat
  for _ in {1..40}; do cat some.dat; done >pay.dat
  unhex C1C4C140404040404040 F0F1 0A834C 0001 | cat pay.dat - some.dat >bad.dat
  diagnose bad.dat --copybook pay.cpy
  has stdout 'Record 2001, at byte 34000' '(NOT VALID)  <-- the first'
  has diagnosis 'record 2001, at byte 34012 of the file: AMOUNT' 'bad values'
}

test_another_length() {
  copybook
  records 40 >pay.dat
  sed -i /HOURS/d pay.cpy
  diagnose pay.dat --copybook pay.cpy
  has diagnosis 'cannot be worked out' 'record 2' 'AMOUNT' 'every 17 bytes, and the copybook has 15' \
    '--record-length 17 --surplus ignore'
}

test_lost_bytes_and_a_cut_end() {
  copybook
  records 40 >pay.dat
  head -c -3 pay.dat >cut.dat
  diagnose cut.dat --copybook pay.cpy
  has diagnosis 'record 40' 'cut short'
  { head -c 200 pay.dat && tail -c +202 pay.dat; } >lost.dat
  diagnose lost.dat --copybook pay.cpy
  has diagnosis 'record 12' 'bytes were lost or added'
}

test_length_words() {
  copybook
  records 20 00150000 >pay.dat
  diagnose pay.dat --copybook pay.cpy --record-format fixed
  has diagnosis 'length words' '--record-format rdw'
  sed -i 's/X(10)/X(12)/' pay.cpy
  diagnose pay.dat --copybook pay.cpy
  has diagnosis 'has length words' '17 to 17 bytes, and the copybook has 19'
}

test_ascii_data() {
  echo '01 R. 05 NAME PIC X(10).' >r.cpy
  printf '%-10s' ADA GRACE MARGARET >r.dat
  diagnose r.dat --copybook r.cpy
  has diagnosis 'the data is ASCII' '--encoding UTF-8, with which it fits'
  iconv -t IBM037 r.dat >e.dat
  diagnose e.dat --copybook r.cpy --encoding latin1
  has diagnosis 'the data is EBCDIC'
}

test_byte_order() {
  copybook
  records 20 >pay.dat
  diagnose pay.dat --copybook pay.cpy
  lacks diagnosis 'byte order'
  diagnose pay.dat --copybook pay.cpy --byte-order little
  has diagnosis 'byte order' '--byte-order big'
}

test_another_dialect() {
  echo '01 R. 05 A PIC 99 COMP. 05 B PIC 9(4).' >r.cpy
  unhex 01F1F2F3F4 02F1F2F3F4 03F1F2F3F4 >r.dat
  diagnose r.dat --copybook r.cpy
  has diagnosis '--dialect gnucobol, with which it fits'
}

test_text_mode_transfer() {
  copybook
  records 20 | iconv -f IBM037 -t latin1 >pay.dat
  diagnose pay.dat --copybook pay.cpy
  has diagnosis 'a text-mode transfer' 'AMOUNT' 'binary mode'
}

test_a_real_text_mode_transfer() {
  local folder=${MILLRACE_CORPUS-}/real/course-accounts encoding
  [ -d "$folder" ] || skip 'MILLRACE_CORPUS is not set'
  for encoding in IBM037 ASCII UTF-8; do
    diagnose "$folder/twin-text-transfer.bin" --copybook "$folder/layout.cpy" --encoding "$encoding"
    has diagnosis 'a text-mode transfer' 'ACCT-BALANCE'
  done
  diagnose "$folder/data.bin" --copybook "$folder/layout.cpy"
  has diagnosis 'All records fit: 45.'
}

test_several_record_types() {
  echo '01 HEAD. 05 TITLE PIC X(2). 01 LINE. 05 AMOUNT PIC 999 COMP-3.' >r.cpy
  unhex C8C9 123F >r.dat
  run 0 millrace inspect r.dat --copybook r.cpy
  has stdout 'No rule says which 01 level' '--when'
  run 0 millrace inspect r.dat --copybook r.cpy --first HEAD --middle LINE --record-number 2
  has stdout 'Record 2, at byte 2: LINE' 'All records fit: 2.'
}

test_wrong_usage() {
  copybook
  run 2 millrace inspect
  has stderr copybook
  run 2 millrace inspect - --copybook pay.cpy
  has stderr 'regular file'
  run 1 millrace inspect absent.dat --copybook pay.cpy
  has stderr absent.dat
}

run_tests
