# shellcheck shell=bash
# Sourced by ./run and ./test. `set_up EXTRAS PACKAGE...` installs what is missing and activates .venv.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

install_debian_packages() {
  local missing=() package as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
    { echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2; exit 1; }
}

set_up() {
  local extras=$1 python=${PYTHON:-python3} packages=("${@:2}")
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    { echo "ttaudio needs Python 3.11 or later. Name one like this: PYTHON=python3.12 $0" >&2; exit 1; }
  "$python" -c 'import ensurepip' 2>/dev/null || packages+=(python3-venv)
  # python-rtmidi has no wheels after Python 3.12, so there it is compiled.
  [[ $extras != *midi* ]] || "$python" -c 'import sys; sys.exit(sys.version_info >= (3, 13))' ||
    packages+=(g++ pkg-config python3-dev libasound2-dev libjack-jackd2-dev)
  if command -v apt-get >/dev/null; then install_debian_packages "${packages[@]}"; fi

  local installed="$root/.venv/installed-$extras.toml"
  if ! cmp -s "$root/pyproject.toml" "$installed"; then
    echo "Installing ttaudio into $root/.venv" >&2
    [[ -x $root/.venv/bin/pip ]] || "$python" -m venv "$root/.venv"
    (cd "$root" && .venv/bin/pip install --quiet --disable-pip-version-check -e ".${extras:+[$extras]}")
    cp "$root/pyproject.toml" "$installed"
  fi
  PATH="$root/.venv/bin:$PATH"
}
