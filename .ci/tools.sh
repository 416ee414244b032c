# shellcheck shell=bash
# What ./dev and the scripts that it calls share. Source it from the top of the checkout.

readonly build=build
readonly buf_version=1.66.0

fail() {
  echo "dev: $*" >&2
  exit 2
}

install() {
  if ! command -v dpkg-query >/dev/null; then
    echo "dev: this is not Debian, so install the equivalents yourself: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "dev: installing ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "that needs root, and there is no sudo"
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --no-install-recommends "${missing[@]}"
}

# from_conda FOLDER [MICROMAMBA FLAGS] PACKAGE...
from_conda() {
  [[ -d $1/conda-meta ]] && return
  command -v micromamba >/dev/null ||
    fail "micromamba is missing, and it is needed to get ${*:2} from conda-forge"
  echo "dev: installing ${*:2} into $1"
  micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

# Debian has no buf, so it comes from its makers' npm package.
buf() {
  local tools=$PWD/$build/tools/buf-$buf_version
  if [[ ! -x $tools/node_modules/.bin/buf ]]; then
    command -v npm >/dev/null || install npm
    echo "dev: installing buf $buf_version into $build/tools"
    npm install --silent --no-audit --no-fund --prefix "$tools" "@bufbuild/buf@$buf_version"
  fi
  "$tools/node_modules/.bin/buf" "$@"
}
