#!/bin/bash
# What `make install` gives a programmer. It copies what this build has made, and compiles only the example.
# shellcheck source=tests/install/support.sh
. "$(dirname "$0")/support.sh"

BUILD=$(dirname "$MILLRACE")
ACCOUNTS=$SOURCE/examples/overdrawn-accounts/accounts

# in_build TARGET...: every folder is named, since `configure` may have been given one outside its prefix.
in_build() {
  make -s -C "$BUILD" -o Makefile "$@" DESTDIR= prefix="$PWD/usr" bindir="$PWD/usr/bin" \
    libdir="$PWD/usr/lib" includedir="$PWD/usr/include" datadir="$PWD/usr/share" mandir="$PWD/usr/share/man" \
    docdir="$PWD/usr/share/doc/millrace"
}

install_here() {
  in_build install
  export PKG_CONFIG_PATH=$PWD/usr/lib/pkgconfig LD_LIBRARY_PATH=$PWD/usr/lib
  unset MILLRACE_DRIVERS
}

# compile SOURCE: a library that was built with a sanitizer needs a program with it too.
compile() {
  local sanitizers flags
  read -ra sanitizers <<<"$(grep '^CFLAGS' "$BUILD/Makefile" | grep -o -- '-fsanitize=[a-z,]*')"
  read -ra flags <<<"$(pkg-config --cflags --libs millrace)"
  cc -std=c99 -pedantic -Wall -Wextra -Werror "${sanitizers[@]}" "$1" -o program "${flags[@]}"
}

test_the_example_builds_with_pkg_config_and_runs() {
  install_here
  compile "$SOURCE/examples/c-library/total.c"
  run 0 ./program "$ACCOUNTS.dat" "$ACCOUNTS.cpy" BALANCE
  is stdout <<<'BALANCE: -11634.63 in 6 records'
  is stderr </dev/null

  head -c 100 "$ACCOUNTS.dat" >cut.dat
  run 1 ./program cut.dat "$ACCOUNTS.cpy" BALANCE
  has stderr 'total: ' cut.dat
  is stdout </dev/null
  [ "$(pkg-config --modversion millrace)" = "$(usr/bin/millrace --version | cut -d ' ' -f 2)" ]

  in_build uninstall
  nothing_is_left usr
}

test_a_library_that_was_moved_finds_its_drivers() {
  install_here
  cat >run.c <<'C'
#include <millrace.h>
#include <stdio.h>
int main (void) {
  MrJob *job = mr_job_open ("job.xml");
  puts (mr_job_run (job) ? mr_job_error (job) : "done");
  mr_job_free (job);
}
C
  cat >job.xml <<'XML'
<job>
  <generate-rows id="make" count="1"><column name="n" value="row_number"/></generate-rows>
  <database-output from="make" url="sqlite:test.db" table="t" table-action="create-if-missing"/>
</job>
XML
  compile run.c
  mv usr/lib moved
  LD_LIBRARY_PATH=moved run 0 ./program
  is stdout <<<'done'
  # As in the Python package. This one is no driver, so the message says that it was looked at.
  mkdir moved/drivers
  touch moved/drivers/sqlite.so
  LD_LIBRARY_PATH=moved run 0 ./program
  has stdout moved/drivers/sqlite.so
}

test_the_library_exports_the_calls_of_its_header() {
  grep -v '^ *\(/\?\*\)' "$BUILD/include/millrace.h" | grep -oE '\bmr_[a-z_]+ \(' | tr -d ' (' | sort >declared
  nm -D --defined-only "$BUILD/libmillrace.so.0" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' |
    grep -v '^mr_cluster_' | sort | is declared
  has declared mr_job_run
}

run_tests
