#!/usr/bin/env bash
# Builds the .deb, and takes it through its life in a fresh root of this Debian release, booted
# under systemd. To check one that is already built: tests/roots/package.sh FILE.deb
set -euo pipefail
package=$(realpath "${1:-.}")
cd "$(dirname "$0")/../.."
source tests/roots/root.sh

install_packages tests/packages/core.txt tests/packages/fleet.txt
if (($# == 0)); then
  deploy/build-deb.sh
  package=$(realpath build/deb/clrtap_*.deb)
fi
need_dotnet_sdk
build_dotnet tests/workload build/workload

fresh_root "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)"
mkdir "$root/srv/packages"
cp "$package" "$root/srv/packages/first.deb"
cp -r deploy/ansible "$root/srv"
# The same files under a later version, to upgrade to.
dpkg-deb --raw-extract "$package" "$root/tmp/later"
sed -i '/^Version:/ s/$/+later/' "$root/tmp/later/DEBIAN/control"
dpkg-deb --root-owner-group -Znone --build "$root/tmp/later" "$root/srv/packages/later.deb" >/dev/null
# The booted root has no network, so what the package depends on is fetched now.
in_root sh -ec 'apt-get update -qq
  apt-get install -qq --no-install-recommends ansible-core python3-apt xz-utils >/dev/null
  apt-get install -qq --no-install-recommends --download-only /srv/packages/first.deb'

CLRTAP_TEST_ROOT=$root tests/isolated.sh -m pytest --exitfirst --verbosity=1 tests/roots/test_package.py
