# shellcheck shell=bash
# What the slow checks share. Each gets a scratch folder, and what it starts ends with it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
source .ci/tools.sh

scratch=$(mktemp -d)
readonly scratch
clean_up() {
  local running
  mapfile -t running < <(jobs -pr)
  ((${#running[@]} == 0)) || kill -KILL "${running[@]}" 2>/dev/null || true
  wait 2>/dev/null
  rm -rf --one-file-system "$scratch"
}
trap clean_up EXIT

say() { echo "check: $*"; }

broken() {
  echo "check: FAILED: $*" >&2
  exit 1
}

# await WHAT COMMAND...: tries for a minute.
await() {
  local what=$1 deadline=$((SECONDS + 60))
  shift
  until "$@" >"$scratch/awaited" 2>&1; do
    ((SECONDS < deadline)) || broken "waited in vain for $what: $(tail -n 5 "$scratch/awaited")"
    sleep 0.1
  done
}

# One that no socket has, below those that the kernel hands out.
free_port() {
  local port
  while port=$((20000 + RANDOM % 12000)) && grep -qs "$(printf ':%04X ' "$port")" /proc/net/tcp{,6}; do :; done
  echo "$port"
}

# Puts programs that Debian lacks on PATH.
use_conda() {
  local prefix=$PWD/$build/tools/$1
  from_conda "$prefix" "$@"
  PATH=$PATH:$prefix/bin
}

# The one that this machine uses.
debian_mirror() {
  # shellcheck disable=SC2016 # The brackets are apt's.
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

# bare_debian FOLDER [CODENAME]
bare_debian() {
  ((EUID == 0)) || fail "this check needs root"
  install debootstrap
  debootstrap --variant=minbase "${2:-bookworm}" "$1" "$(debian_mirror)" >"$scratch/debootstrap.log" ||
    broken "debootstrap: $(tail -n 5 "$scratch/debootstrap.log")"
  rm -rf "$1"/var/cache/apt/archives/*.deb "$1"/var/lib/apt/lists/*
}
