# shellcheck shell=bash
# Fresh Debian roots for the checks in this folder. Source it from the top of the tree.
source deploy/setup.sh
((EUID == 0)) || fail "this needs root"
umask 022
install_packages <(printf '%s\n' debootstrap git systemd-container)

roots=${CLRTAP_ROOTS:-/var/tmp/clrtap-roots}

# fresh_root SUITE: sets $root to a copy of a minimal system, which is removed at exit. The system
# itself is kept in $roots for next time.
fresh_root() {
  local base=$roots/$1.base
  if [[ ! -d $base ]]; then
    rm -rf "$base.new"
    mkdir -p "$roots"
    debootstrap --variant=minbase --include=systemd,systemd-sysv,dbus,ca-certificates \
      "$1" "$base.new" >/dev/null
    mv "$base.new" "$base"
  fi
  root=$(mktemp -d "$roots/$1.XXXXXX")
  trap 'rm -rf --one-file-system "$root"' EXIT
  cp -a "$base/." "$root"
  # A mirror may have a certificate that only this host trusts.
  cp -r /usr/local/share/ca-certificates "$root/usr/local/share"
  in_root update-ca-certificates >/dev/null
}

# in_root COMMAND...: with the host's network, and without booting.
in_root() {
  systemd-nspawn --quiet --register=no --keep-unit --pipe --as-pid2 --directory="$root" \
    --resolv-conf=copy-host --setenv=DEBIAN_FRONTEND=noninteractive "$@"
}
