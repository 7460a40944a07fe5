#!/bin/bash
# The tarball, and Debian's packages as they are built from it. They are only unpacked, so this needs no root.
# shellcheck source=tests/install/support.sh
. "$(dirname "$0")/support.sh"

test_the_tarball_has_the_files_of_the_checkout_and_no_litter() {
  tar -tf "$TARBALL" | cut -d / -f 2- | grep -v '/$' | sort >packed
  git -C "$SOURCE" ls-files --cached --others --exclude-standard | sort >own
  # What only git and the linters read is left out.
  comm -23 own packed | { grep -vE '(^|/)\.git|^\.(ci/|clang-)|^(mypy.ini|ruff.toml)$' || true; } >missing
  is missing </dev/null
  comm -13 own packed |
    { grep -vE '^$|^(Makefile.in|aclocal.m4|config.h.in|configure|build-aux/.*|designer/web/dist/.*)$' || true; } >litter
  is litter </dev/null
}

test_the_packages_have_the_version_and_the_needs_of_the_program() {
  [ "$(dpkg-parsechangelog -l "$SOURCE/debian/changelog" -S Version)" = "$(millrace --version | cut -d ' ' -f 2)" ]
  sed -n "/^build_needs='/,/^'/ s/^\([^ ]*-dev\) .*/\1/p" "$SOURCE/quickstart" | grep -vx libc6-dev | sort >needs
  sed -n 's/^ \([^ ]*-dev\)[ ,].*/\1/p' "$SOURCE/debian/control" | sort | is needs
}

test_the_packages_build_without_node_and_work() {
  local package drivers
  DEB_BUILD_OPTIONS='noopt noautodbgsym' DEB_CFLAGS_STRIP=-g DPKG_DEB_COMPRESSOR_LEVEL=1 \
    without_node make -s -C "$(dirname "$MILLRACE")" -o dist deb DEB_FOLDER="$PWD/deb" >log 2>&1 || fail "$(tail -n 40 log)"
  # Without optimisation, nothing is fortified.
  lintian --fail-on error,warning --suppress-tags hardening-no-fortify-functions deb/*.changes
  for package in deb/*.deb; do dpkg-deb --extract "$package" root; done

  drivers=$(echo "$PWD"/root/usr/lib/*/millrace)
  MILLRACE_DRIVERS=$drivers PKG_CONFIG_SYSROOT_DIR=$PWD/root check_installed "$PWD/root/usr"

  rm "$drivers/sqlite.so"
  MILLRACE_DRIVERS=$drivers run 1 root/usr/bin/millrace check root/usr/share/doc/millrace/examples/nightly-accounts/job.xml
  package=$(cat stdout stderr | sed -n 's/.*Install the package \([-a-z]*\)$/\1/p')
  dpkg-deb --contents "deb/${package}_"*.deb >contents
  has contents /sqlite.so
}

run_checks
