# What the scripts share. Source it from a script that has set -euo pipefail.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
[[ $target == /* || $target == ?:* ]] || target=$root/$target
cache=${XDG_CACHE_HOME:-$HOME/.cache}/flaky
version=$(sed -n 's|^  <version>\(.*\)</version>.*|\1|p' "$root/pom.xml")

step() { printf '\n==> %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

need_build_tools() {
  have cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  have cargo || fail "Rust is missing. Get it from https://rustup.rs and run this again."
  have mvn || fail "Maven is missing. Get it from https://maven.apache.org/install.html and run this again."
  have "${JAVA_HOME:+$JAVA_HOME/bin/}javac" ||
    fail "A JDK is missing. Get one from https://adoptium.net, or correct JAVA_HOME, and run this again."
}

# conda_install FOLDER PACKAGE...
conda_install() { micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@" >&2; }

# Keeps the tests' unoptimised build out of the user's own local repository.
use_test_repository() {
  [[ ${MAVEN_OPTS-} == *-Dmaven.repo.local=* ]] || export MAVEN_OPTS="${MAVEN_OPTS-} -Dmaven.repo.local=$cache/repository"
}

# Runs Maven on flaky's own build.
maven() { mvn --batch-mode --no-transfer-progress --file "$root/pom.xml" "$@"; }

# This machine, named as dev.flaky.shim.Platform names it.
platform() {
  local os arch
  os=$(uname -s | tr '[:upper:]' '[:lower:]')
  arch=$(uname -m)
  case $os in
    darwin) os=macos ;;
    mingw* | msys* | cygwin*) os=windows ;;
  esac
  arch=${arch/amd64/x86_64}
  echo "$os-${arch/arm64/aarch64}"
}

library_name() {
  case $1 in
    windows-*) echo flaky_native.dll ;;
    macos-*) echo libflaky_native.dylib ;;
    *) echo libflaky_native.so ;;
  esac
}

# build_native PROFILE [CARGO ARGUMENTS]: builds this machine's library and puts it where java-shim/pom.xml packs it from.
build_native() {
  local name built staged
  name=$(library_name "$(platform)")
  built=$target/${1/dev/debug}/$name
  staged=$root/target/natives/$(platform)/$name
  (cd "$root" && cargo build --locked --profile "$1" --package flaky-native "${@:2}")
  mkdir -p "$(dirname "$staged")"
  cmp -s "$built" "$staged" || cp "$built" "$staged"
}

# Every Cargo command of the tests selects the whole workspace. Another selection would give the dependencies other
# features, and compile them again.
build_for_tests() { build_native dev --workspace --all-targets; }

# test_samples [ARGUMENTS OF THE TEST HARNESS]: the tests limit how many builds run at once, so they can all start.
test_samples() { cargo test --locked --workspace --test it -- --test-threads=256 "$@"; }
