#!/usr/bin/env bash
# Builds build/deb/clrtap_VERSION_ARCH.deb for this release of Debian, and checks it with lintian.
# The version is the project's unless one is given: deploy/build-deb.sh 0.1.0+site1
set -euo pipefail
cd "$(dirname "$0")/.."
source deploy/setup.sh
umask 022

version=${1:-$(sed -nE 's/^project\(clrtap VERSION ([0-9.]+).*/\1/p' CMakeLists.txt)}
install_packages deploy/packages.txt <(printf '%s\n' build-essential debhelper git lintian)
dpkg --validate-version "$version" || fail "usage: $0 [VERSION]"

# A copy, because dpkg-buildpackage writes into the tree and beside it.
copy=build/deb/source
rm -rf build/deb
mkdir -p $copy
git ls-files -z --cached --others --exclude-standard | tar --null -cf - -T - | tar -xf - -C $copy
cat >$copy/debian/changelog <<CHANGELOG
clrtap ($version) unstable; urgency=medium

  * See CHANGELOG.md in the source.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(git log -1 --format=%cD)
CHANGELOG
(cd $copy && DEB_BUILD_OPTIONS="terse ${DEB_BUILD_OPTIONS:-}" dpkg-buildpackage --build=binary --no-sign)
lintian --allow-root --fail-on error build/deb/clrtap_*.deb
ls build/deb/clrtap_*.deb
