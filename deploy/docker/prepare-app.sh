#!/bin/sh
# For an app's init container: copies the bridge and the LTTng libraries under it into a volume, so
# that the app's own image needs nothing. Usage: clrtap-prepare-app BRIDGE_FOLDER VOLUME
set -eu
# Never in place: that would crash an app that has the old ones mapped.
cp --remove-destination "$1"/*.so.0 "$2"
# The bridge loads LTTng-UST at run time, so the loader has to be told to list it. It runs nothing.
LD_TRACE_LOADED_OBJECTS=1 LD_PRELOAD=liblttng-ust.so.1 /bin/sh |
  awk '$1 ~ /^lib(lttng|urcu|numa)/ { print $3 }' | xargs cp --remove-destination -L -t "$2"

# An app in a container cannot see the session daemon's clock. Without this mark, the bridge takes
# any shift of the app's clock for the container's own, and undoes it.
rm -f "$2/host-clock-is-shifted"
if grep -qs '^monotonic.*[1-9]' /proc/self/timens_offsets; then
  touch "$2/host-clock-is-shifted"
fi

# For pods that mount the node's wait file, as those of clrtap 0.1.0 do. If the node's clrtap has
# never run, the kubelet makes that file empty, and LTTng cannot map it.
for file in /dev/shm/lttng-ust-wait-*; do
  [ -s "$file" ] || truncate --no-create --size="$(getconf PAGESIZE)" "$file"
done
