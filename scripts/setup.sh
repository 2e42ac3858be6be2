# shellcheck shell=bash
# Sourced by ./run and ./test. `set_up EXTRAS PACKAGE...` installs what is missing and activates .venv.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_debian_packages() {
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq &&
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
    { echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2; exit 1; }
}

# For sound servers, which the tests run privately. Installed, they would take over the desktop's sound, and some
# would remove each other. So only their libraries are installed, and they are unpacked into .venv.
unpack_debian_packages() {
  local folder="$root/.venv/servers" package libraries
  [[ $(cat "$folder/unpacked" 2>/dev/null) != "$*" ]] || return 0
  apt-cache show "$@" >/dev/null 2>&1 || as_root apt-get update -qq
  mapfile -t libraries < <(apt-cache depends "$@" | awk '$1 == "Depends:" && $2 ~ /^lib/ { print $2 }' | sort -u)
  install_debian_packages "${libraries[@]}"
  rm -rf "$folder" && mkdir -p "$folder"
  (cd "$folder" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$@")
  for package in "$folder"/*.deb; do dpkg-deb --extract "$package" "$folder" && rm "$package"; done
  echo "$*" >"$folder/unpacked"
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
