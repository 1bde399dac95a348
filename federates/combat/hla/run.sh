#!/usr/bin/env bash
# Runs the federates of combat.yaml on the OpenRTI that is installed under $LRD_RTI.
#
#   run.sh [SEED [SCENARIO]]
#
# With UNSORTED set, messages with one time are handled in the order that the RTI gives.
set -euo pipefail
combat=$(dirname "$(dirname "$(readlink -f "$0")")")
programs=$combat/../../bazel-bin/federates/combat/hla
seed=${1:-0} scenario=${2:-$combat/scenario.yaml}
server=${LRD_RTI:?set it to the folder that OpenRTI is installed in}/bin/rtinode
folder=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -r "$folder"' EXIT

"$server" -f "$folder/socket" &
until [[ -S $folder/socket ]]; do kill -0 $! && sleep 0.002 || exit; done

names=() federates=()
start() { # PROGRAM NAME INDEX COUNT [ROSTER...]
  "$programs/$1" "pipe://$folder/socket" "$combat/air_defence.xml" "$scenario" "$seed" 600 "${@:2}" &
  names+=("$2") federates+=($!)
}
start attackers attackers 0 1
for i in 1 2; do start radar "radar-$i" $((i - 1)) 2; done
start command_post command-post 0 1
for i in 1 2 3; do start battery "battery-$i" $((i - 1)) 3; done
start umpire umpire 0 1 "${names[@]}"

status=0
for federate in "${federates[@]}"; do wait "$federate" || status=1; done
exit $status
