# shellcheck shell=bash
# Sourced by the scripts beside it. It does only what must come before Go: it makes sure of Go.

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rules_rocm
go_release=1.24
export GOTOOLCHAIN=local

has_go() {
  command -v go >/dev/null && printf '%s\n' "go$go_release" "$(go env GOVERSION)" | sort --version-sort --check=quiet
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

debian_mirror() {
  # shellcheck disable=SC2016 # The field is apt's to expand.
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# Debian 12's Go is too old. Debian 13's runs there, and a private apt state leaves the system alone.
unpack_debian_go() {
  local state=$cache/go-apt mirror package
  if ! command -v apt-get >/dev/null; then
    echo "rules_rocm: put Go $go_release or later on PATH" >&2
    exit 1
  fi
  if [[ ! -s /etc/ssl/certs/ca-certificates.crt || -z $(debian_mirror) ]]; then
    echo "rules_rocm: installing ca-certificates into this system, with apt-get" >&2
    as_root apt-get -qq update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install ca-certificates >/dev/null
  fi
  mirror=$(debian_mirror)
  if [[ -z $mirror ]]; then
    echo "rules_rocm: put Go $go_release or later on PATH: apt has no Debian mirror to take it from" >&2
    exit 1
  fi

  echo "rules_rocm: installing Debian 13's golang-$go_release into $cache/go" >&2
  rm -rf "$state" "$cache/go"
  mkdir -p "$state/lists/partial"
  touch "$state/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$state/sources.list"
  local apt=(apt-get -qq -oDir::Etc::SourceList="$state/sources.list" -oDir::Etc::SourceParts=-
    -oDir::State::Lists="$state/lists" -oDir::State::Status="$state/status" -oDir::Cache="$state"
    -oAPT::Sandbox::User="$(id -un)")
  "${apt[@]}" update --error-on=any
  (cd "$state" && "${apt[@]}" download "golang-$go_release-go" "golang-$go_release-src")
  for package in "$state"/*.deb; do
    dpkg-deb --extract "$package" "$cache/go"
  done
  rm -rf "$state"
  echo "$go_release" >"$cache/go.ready"
}

# launch NAME ARGS... becomes tools/cmd/NAME, run in the checkout. It is not `go run`, which adds
# a line of its own to a failure and loses the exit status.
launch() {
  if ! has_go; then
    grep -qsx "$go_release" "$cache/go.ready" || unpack_debian_go
    unset GOROOT
    PATH=$cache/go/usr/lib/go-$go_release/bin:$PATH
  fi
  cd "$checkout" || exit
  go build -buildvcs=false -o "$cache/bin/$1" "./tools/cmd/$1"
  exec "$cache/bin/$1" "${@:2}"
}
