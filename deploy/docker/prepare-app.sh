#!/bin/sh
# For an app's init container: copies the bridge and the LTTng libraries under it into a volume, so
# that the app's own image needs nothing. Usage: clrtap-prepare-app BRIDGE_FOLDER VOLUME
set -eu
# Never in place: that would crash an app that has the old ones mapped.
cp --remove-destination "$1"/*.so.0 "$2"
ldd "$1"/*.so.0 | awk '$1 ~ /^lib(lttng|urcu|numa)/ { print $3 }' | sort -u |
  xargs cp --remove-destination -L -t "$2"

# If the app starts before the node's clrtap ever has, the kubelet makes this file, empty. LTTng in
# the app could not map it, and would give up for good.
for file in /dev/shm/lttng-ust-wait-*; do
  [ -s "$file" ] || truncate --no-create --size="$(getconf PAGESIZE)" "$file"
done
