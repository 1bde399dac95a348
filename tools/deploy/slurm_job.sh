#!/usr/bin/env bash
#SBATCH --job-name=lrd
#
# Runs a federation file over a Slurm allocation, with one node of LRD on each of its hosts:
#
#   sbatch --nodes=3 --exclusive slurm_job.sh INTERFACE CATALOGUE FILE [flags of lrd run]
#
# INTERFACE is a name, or a network such as 10.1.0.0/16. Every host must see lrd (on PATH, or as
# $LRD), the catalogue and the credential at the same paths, as with a shared home folder.
set -euo pipefail
if (($# < 3)); then
  echo "usage: sbatch slurm_job.sh INTERFACE CATALOGUE FILE [flags of lrd run]" >&2
  exit 2
fi
lrd=${LRD:-lrd}
export LRD_INTERFACE=$1
scratch=$(mktemp -d)
children=()
trap 'kill "${children[@]}" 2>/dev/null || true; wait; rm -r "$scratch"' EXIT

# Retries a command for two minutes, for as long as the newest child runs.
await() {
  local what=$1 deadline=$((SECONDS + 120))
  until "${@:2}"; do
    if ((SECONDS > deadline)) || ! kill -0 "${children[0]}" 2>/dev/null; then
      cat "$scratch"/*.log >&2
      echo "slurm_job.sh: $what did not start" >&2
      exit 1
    fi
    sleep 0.2
  done
}

all_nodes_wait() { (($("$lrd" nodes | wc -l) > SLURM_JOB_NUM_NODES)); }

# A port of the job's own, in case another job shares this host.
"$lrd" serve --port $((22000 + SLURM_JOB_ID % 5000)) --state "$scratch" 2>"$scratch/serve.log" &
children=("$!")
await "lrd serve" grep -qs '^lrd: serving' "$scratch/serve.log"
LRD_SERVICES=$(sed -n 's/^lrd: serving .* at //p' "$scratch/serve.log")
export LRD_SERVICES

srun --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 --whole --no-kill \
  "$lrd" node --catalogue "$2" 2>"$scratch/nodes.log" &
children=("$!" "${children[@]}")
await "lrd node" all_nodes_wait

"$lrd" run "$3" --services "$LRD_SERVICES" "${@:4}"
