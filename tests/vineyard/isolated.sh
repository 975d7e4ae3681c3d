#!/usr/bin/env bash
# Runs a command in a network namespace that has only loopback, and sets TENSORGLASS_ISOLATED there.
# vineyardd's RPC port binds every interface, and has no login. Where no namespace can be made the
# command runs anyway, with the reason in TENSORGLASS_NOT_ISOLATED, and must open no port.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

isolate=(unshare --map-root-user --net)
if reason=$("${isolate[@]}" ip link set lo up 2>&1); then
    TENSORGLASS_ISOLATED=1 exec "${isolate[@]}" sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi
echo "Vineyard's RPC and cluster tests need a network namespace, and none can be made: $reason" >&2
TENSORGLASS_NOT_ISOLATED=$reason exec env -u TENSORGLASS_ISOLATED "$@"
