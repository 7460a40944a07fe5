#!/bin/bash
# Debian's packages, and the README's commands on the last commit, each in a Debian that has nothing else.
# shellcheck source=tests/install/support.sh
. "$(dirname "$0")/support.sh"
# shellcheck source=tests/install/root.sh
. "$(dirname "$0")/root.sh"

fresh_root() {
  make_root "$PWD/root" >/dev/null
  git clone --quiet "file://$SOURCE" root/home/user/millrace
  in_root "$PWD/root" root 'chown -R user: /home/user'
}

as_user() { in_root "$PWD/root" user "cd millrace; $1"; }

apt_get() { as_user "sudo DEBIAN_FRONTEND=noninteractive apt-get -qq --yes --no-install-recommends $*" >/dev/null; }

test_apt_installs_and_removes_the_packages() {
  local examples=/usr/share/doc/millrace/examples
  fresh_root
  cp -R "$(dirname "$MILLRACE")/deb" root/deb
  apt_get update
  apt_get install '/deb/millrace_*.deb'
  run 0 as_user "millrace run $examples/split-by-record-type/job.xml"
  is stdout <"root$examples/split-by-record-type/expected/stdout"
  run 1 as_user "millrace check $examples/nightly-accounts/job.xml"
  has stdout 'Install the package millrace-driver-sqlite'

  apt_get install '/deb/*.deb' gcc libc6-dev pkg-config man-db libxml2-utils
  as_user 'MILLRACE=/usr/bin/millrace bash tests/install/installed.sh'
  apt_get purge "'*millrace*'"
  find root/usr root/etc -name '*millrace*' >left
  is left </dev/null
}

test_quickstart_runs_the_example_and_the_tests() {
  fresh_root
  run 0 as_user ./quickstart
  is stdout <"$SOURCE/examples/split-by-record-type/expected/stdout"
  as_user './quickstart test'
  as_user 'sudo make -s -C build install && MILLRACE=/usr/local/bin/millrace bash tests/install/installed.sh'
}

run_checks
