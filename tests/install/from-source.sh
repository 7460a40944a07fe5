#!/bin/bash
# `make install` from the tarball, and from a clone of the last commit. It heeds CC and CFLAGS.
# shellcheck source=tests/install/support.sh
. "$(dirname "$0")/support.sh"

# install_and_uninstall TARGET...: from the folder `source`, which is out of reach while the result is checked.
install_and_uninstall() {
  local prefix=$PWD/usr target
  (cd source && ./configure --quiet --prefix="$prefix")
  for target in "$@" install; do make -s -C source -j "$(nproc)" "$target" >/dev/null; done
  mv source hidden
  check_installed "$prefix"
  mv hidden source
  make -s -C source uninstall >/dev/null
  nothing_is_left "$prefix"
}

test_the_tarball_installs_without_node() {
  mkdir source
  tar -xf "$TARBALL" -C source --strip-components=1
  without_node install_and_uninstall
}

test_a_clone_installs() {
  git clone --quiet "file://$SOURCE" source
  source/autogen.sh
  install_and_uninstall designer-deps
}

run_checks
