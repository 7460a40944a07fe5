#!/bin/bash
# Checks the installation whose program MILLRACE names, however it came there, with nothing but its own files.
# It needs a C compiler, pkg-config, man and xmllint.
# shellcheck source=tests/install/support.sh
. "$(dirname "$0")/support.sh"

PREFIX=${MILLRACE%/bin/millrace}
EXAMPLES=$PREFIX/share/doc/millrace/examples

example() { cp -R --no-preserve=mode "$EXAMPLES/$1/." .; }

# fetch ADDRESS FILE
fetch() {
  local server=${1#http://}
  server=${server%%/*}
  exec 3<>"/dev/tcp/127.0.0.1/${server#*:}"
  printf 'GET /%s HTTP/1.0\r\nHost: %s\r\n\r\n' "$2" "$server" >&3
  cat <&3 >response
  has response ' 200 OK'
}

test_the_main_job_runs() {
  example split-by-record-type
  run 0 millrace run job.xml
  is stdout <expected/stdout
}

test_a_job_loads_a_driver() {
  example nightly-accounts
  run 0 millrace run job.xml
  has accounts.db 'SQLite format 3' 'CREATE TABLE'
}

test_the_designer_serves_its_page() {
  local address
  coproc DESIGNER { exec "$MILLRACE" design --no-browser; }
  # shellcheck disable=SC2064
  trap "kill $DESIGNER_PID" EXIT
  read -r address <&"${DESIGNER[0]}"
  fetch "$address" ''
  has response app.js
  fetch "$address" app.js
  has response /api/
  fetch "$address" licences.txt
  has response 'react '
}

test_man_finds_the_page() {
  MANPATH=$PREFIX/share/man run 0 man millrace
  has stdout 'millrace decode DATA' '--record-format' 'EXIT STATUS' "$(millrace --version | cut -d ' ' -f 2)"
}

test_shells_complete() {
  bash_offers "$PREFIX/share/bash-completion/completions/millrace.bash" decode --dialect m >offers
  is offers <<<microfocus
  has "$PREFIX"/share/zsh/*/_millrace '#compdef millrace'
  has "$PREFIX/share/fish/vendor_completions.d/millrace.fish" 'complete --command millrace'
}

test_the_xsd_tells_a_good_job_from_a_wrong_one() {
  example split-by-record-type
  run 0 xmllint --noout --schema "$PREFIX/share/millrace/millrace.xsd" job.xml
  sed -i 's/ encoding="IBM037"/ encodign="IBM037"/' job.xml
  run 3 xmllint --noout --schema "$PREFIX/share/millrace/millrace.xsd" job.xml
  has stderr encodign
}

test_a_program_builds_with_pkg_config() {
  local folder flags
  folder=$(compgen -G "$PREFIX/lib*/libmillrace.so" || compgen -G "$PREFIX/lib/*/libmillrace.so")
  folder=${folder%/*}
  example overdrawn-accounts
  read -ra flags <<<"$(PKG_CONFIG_LIBDIR=$folder/pkgconfig pkg-config --cflags --libs millrace)"
  cc "$EXAMPLES/c-library/total.c" -o total "${flags[@]}"
  LD_LIBRARY_PATH=$folder run 0 ./total accounts.dat accounts.cpy BALANCE
  is stdout <<<'BALANCE: -11634.63 in 6 records'
}

run_checks
