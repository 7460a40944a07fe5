# shellcheck shell=bash
# A fresh Debian 12 in a folder, with a user who has sudo. It takes root and debootstrap.

# make_root FOLDER
make_root() {
  debootstrap --variant=minbase --include=sudo,ca-certificates bookworm "$1"
  prepare_root "$1"
}

prepare_root() {
  # No package may start its server: the network is this machine's.
  install -m 755 /dev/stdin "$1/usr/sbin/policy-rc.d" <<<$'#!/bin/sh\nexit 101'
  install -m 440 /dev/stdin "$1/etc/sudoers.d/user" <<<'user ALL=(ALL) NOPASSWD: ALL'
  echo force-unsafe-io >"$1/etc/dpkg/dpkg.cfg.d/scratch"
  echo "127.0.0.1 localhost $(uname -n)" >"$1/etc/hosts"
  # Where this machine trusts a proxy's certificate, the root must too.
  cp -R /usr/local/share/ca-certificates "$1/usr/local/share/"
  in_root "$1" root 'update-ca-certificates && useradd --create-home --shell /bin/bash user'
}

# in_root FOLDER USER SCRIPT: the mounts, and any process that is left, end with the script.
in_root() {
  # shellcheck disable=SC2016
  unshare --mount --pid --kill-child bash -ec '
    mount --bind "$1" "$1"
    mount -t proc proc "$1/proc"
    mount --rbind /dev "$1/dev"
    mount -t tmpfs tmpfs "$1/dev/shm"
    env -i LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin chroot "$1" runuser --login "$2" \
      --command "export NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt; set -e; $3"
    exit' - "$@"
}
