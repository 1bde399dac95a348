#!/usr/bin/env bash
# Test hosts: network namespaces on one private bridge. Needs iproute2 and util-linux, and no root.
#
#   hosts.sh run N COMMAND...   make hosts 1 to N, and run COMMAND on host 0
#
# From within COMMAND:
#
#   hosts.sh on I COMMAND...    run COMMAND on host I
#   hosts.sh loss PERCENT       drop that share of the frames for each host, at random
#   hosts.sh offload on|off     with it off, a train of datagrams crosses as separate frames
#   hosts.sh limit I RATE QUEUE limit what host I sends, such as to 100mbit with a queue of 20ms
#   hosts.sh multicast I WAYS   let multicast pass to and from host I: both, in, out or none
#   hosts.sh narrow I MTU       have the switch drop larger frames to and from host I, in silence
#   hosts.sh firewall PORT FIRST-LAST   let the hosts open only these TCP and UDP ports, or `off`
#   hosts.sh cut I...           move these hosts to a network of their own
#   hosts.sh join I...          bring them back
#
# Every host has an interface named eth0. Host I is at 10.88.0.I, and host 0 at 10.88.0.254.
# The hosts, and all processes on them, go when COMMAND ends.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
self=$(readlink -f "$0")

wait_for_ports() {
  local tries
  for ((tries = 0; tries < 500; tries++)); do
    (($(bridge link show | grep -c 'state forwarding') < LRD_TEST_HOSTS)) || return 0
    sleep 0.01
  done
  echo "hosts.sh: the bridge did not come up" >&2
  exit 1
}

make_hosts() {
  mount -t tmpfs hosts /run
  # A switch does not pass frames through the IP firewall. These settings are this namespace's own.
  for setting in /proc/sys/net/bridge/bridge-nf-call-*; do
    [[ ! -w $setting ]] || echo 0 >"$setting"
  done
  # The bridge is host 0's eth0. Without snooping it floods multicast, as a simple switch does.
  ip -batch - <<<"link set lo up
    link add eth0 address 02:00:00:00:00:fe up type bridge mcast_snooping 0
    link add island up type bridge mcast_snooping 0
    address add 10.88.0.254/24 dev eth0"
  for host in $(seq "$LRD_TEST_HOSTS"); do
    ip -batch - <<<"netns add host$host
      link add port$host up master eth0 type veth peer name eth0 netns host$host"
    ip -netns "host$host" -batch - <<<"link set lo up
      link set eth0 up
      address add 10.88.0.$host/24 dev eth0"
    tc qdisc add dev "port$host" clsact
  done
  wait_for_ports
}

set_loss() {
  local keep_below
  keep_below=$(awk -v percent="$1" 'BEGIN { printf "%.0f", (1 - percent / 100) * 4294967295 }')
  # Classic BPF: load a random number; if it is above the threshold drop (2), or else pass (0).
  local program="4,32 0 0 4294963256,37 0 1 $keep_below,6 0 0 2,6 0 0 0"
  for host in $(seq "$LRD_TEST_HOSTS"); do
    tc filter del dev "port$host" egress
    [[ $1 == 0 ]] || tc filter add dev "port$host" egress protocol ip bpf da bytecode "$program"
  done
}

# Has the switch run classic BPF on what a host sends. Each filter has a number of its own.
filter_from() {
  local host=$1 number=$2 program=("${@:3}") IFS=,
  tc filter del dev "port$host" ingress pref "$number" 2>/dev/null || true
  ((${#program[@]} == 0)) || tc filter add dev "port$host" ingress pref "$number" protocol ip \
    bpf da bytecode "${#program[@]},${program[*]}"
}
go_on="6 0 0 4294967295"
drop="6 0 0 2"

set_multicast() {
  local program=()
  bridge link set dev "port$1" mcast_flood "$([[ $2 == both || $2 == in ]] && echo on || echo off)"
  # The first byte of a multicast frame is 1.
  [[ $2 == both || $2 == out ]] || program=("48 0 0 0" "21 0 1 1" "$drop" "$go_on")
  filter_from "$1" 1 "${program[@]}"
}

set_firewall() {
  local program=()
  # For UDP, and for a TCP segment that opens a connection, look at the destination port.
  [[ $1 == off ]] || program=("48 0 0 23" "21 3 0 17" "21 0 6 6" "48 0 0 47" "21 0 4 2" "40 0 0 36"
    "21 2 0 $1" "53 0 2 ${2%-*}" "37 1 0 ${2#*-}" "$go_on" "$drop")
  for host in $(seq "$LRD_TEST_HOSTS"); do filter_from "$host" 2 "${program[@]}"; done
}

verb=${1:-}
# Never touch the machine's own network.
[[ -n ${LRD_TEST_HOSTS:-} || $verb == run ]] || verb=help
(($# > 1)) || verb=help
case $verb in
  run)
    LRD_TEST_HOSTS=$2 exec unshare --map-root-user --net --mount-proc --pid --kill-child \
      "$self" inside "${@:3}"
    ;;
  inside)
    (($$ == 1))
    make_hosts
    # This shell stays as process 1, which reaps orphans.
    "${@:2}"
    ;;
  on) exec nsenter --net="/run/netns/host$2" "${@:3}" ;;
  loss) set_loss "$2" ;;
  offload)
    segments=$([[ $2 == on ]] && echo 65535 || echo 1)
    for host in $(seq "$LRD_TEST_HOSTS"); do
      ip -netns "host$host" link set eth0 gso_max_segs "$segments"
    done
    ;;
  limit) tc -netns "host$2" qdisc replace dev eth0 root tbf rate "$3" burst 32kb latency "$4" ;;
  multicast) set_multicast "$2" "$3" ;;
  narrow) ip link set "port$2" mtu "$3" ;;
  firewall) set_firewall "${@:2}" ;;
  cut | join)
    network=$([[ $verb == cut ]] && echo island || echo eth0)
    for host in "${@:2}"; do ip link set "port$host" master "$network"; done
    wait_for_ports
    ;;
  *)
    sed -n '2,/^set /s/^# \?//p' "$self" >&2
    exit 2
    ;;
esac
