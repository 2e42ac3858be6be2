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
  command -v apt-get >/dev/null || return 0
  as_root apt-get update -qq
  mapfile -t libraries < <(apt-cache depends "$@" | awk '$1 == "Depends:" && $2 ~ /^lib/ { print $2 }' | sort -u)
  install_debian_packages "${libraries[@]}"
  rm -rf "$folder" && mkdir -p "$folder"
  (cd "$folder" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$@")
  for package in "$folder"/*.deb; do dpkg-deb --extract "$package" "$folder" && rm "$package"; done
  echo "$*" >"$folder/unpacked"
}

# The compiler and headers for one Python package that has no wheel here.
install_build_tools() {
  if command -v apt-get >/dev/null; then
    case $1 in
      pyo) install_debian_packages gcc libc6-dev python3-dev portaudio19-dev libportmidi-dev liblo-dev libsndfile1-dev ;;
      rtmidi) install_debian_packages g++ pkg-config python3-dev libasound2-dev ;;
    esac
  elif [[ $1 == pyo ]] && command -v brew >/dev/null; then
    brew install --quiet portaudio portmidi liblo libsndfile
  elif [[ $1 == pyo ]]; then
    echo "That needs a C compiler and the headers of Python, PortAudio, PortMidi, liblo and libsndfile." >&2
    echo "On a Mac, install Homebrew and try again." >&2
  fi
}

pip_install() {
  (cd "$root" && .venv/bin/pip install --quiet --disable-pip-version-check "$@")
}

# `outdated NAME` is true until `up_to_date NAME` has been run with the present pyproject.toml.
outdated() { ! cmp -s "$root/pyproject.toml" "$root/.venv/installed-$1.toml"; }
up_to_date() { cp "$root/pyproject.toml" "$root/.venv/installed-$1.toml"; }

set_up() {
  local extras=$1 python=${PYTHON:-python3} packages=("${@:2}") complaint
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    { echo "ttaudio needs Python 3.11 or later. Name one like this: PYTHON=python3.12 $0" >&2; exit 1; }
  "$python" -c 'import ensurepip' 2>/dev/null || packages+=(python3-venv)
  if command -v apt-get >/dev/null; then install_debian_packages "${packages[@]}"; fi

  if outdated "$extras"; then
    echo "Installing ttaudio into $root/.venv" >&2
    [[ -x $root/.venv/bin/pip ]] || "$python" -m venv "$root/.venv"
    if ! complaint=$(pip_install --only-binary pyo -e ".${extras:+[$extras]}" 2>&1); then
      [[ $complaint == *"distribution found for pyo"* ]] || { echo "$complaint" >&2; exit 1; }
      echo "pyo has no wheel for this computer, so it is compiled. That takes some minutes, once." >&2
      install_build_tools pyo
      pip_install -e ".${extras:+[$extras]}"
    fi
    up_to_date "$extras"
  fi
  PATH="$root/.venv/bin:$PATH"
}

# python-rtmidi has no wheels after Python 3.12, so there it is compiled. Without it, all but MIDI ports still works.
set_up_midi() {
  outdated rtmidi || return 0
  "$root/.venv/bin/python" -c 'import rtmidi' 2>/dev/null || (install_build_tools rtmidi && pip_install -e ".[midi]") ||
    echo "python-rtmidi would not compile, so MIDI ports will not open. To try again: rm $root/.venv/installed-rtmidi.toml" >&2
  up_to_date rtmidi
}
