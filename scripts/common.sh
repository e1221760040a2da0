# What the scripts share. Source it; it sets `root` to the checkout and `cache` to the user's cache for gridway.
# shellcheck shell=bash
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/gridway

fail() {
  echo "gridway: $*" >&2
  exit 1
}

# Usage: apt_install PACKAGE... Installs those that are missing.
apt_install() {
  local package missing=() sudo=()
  for package; do
    dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  command -v apt-get >/dev/null || fail "install what Debian calls ${missing[*]}, then run this again"
  ((EUID == 0)) || sudo=(sudo)
  echo "gridway: installing ${missing[*]} with apt-get" >&2
  mkdir -p "$cache"
  (
    flock 9
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
  ) 9>"$cache/apt.lock" >&2
}

# Usage: need COMMAND PACKAGE... Installs the packages unless the command is there.
need() {
  command -v "$1" >/dev/null || apt_install "${@:2}"
}

# Usage: enter_ros "$@". Starts the calling script again under scripts/with-ros, unless a ROS 2 is in force.
# Python programs can then import scripts/rig, which drives the node.
enter_ros() {
  ros_is_sourced || exec "$root/scripts/with-ros" "$0" "$@"
  export PYTHONPATH=$root/scripts/rig${PYTHONPATH:+:$PYTHONPATH}
}

ros_is_sourced() {
  [[ -n ${ROS_DISTRO:-} && -n ${AMENT_PREFIX_PATH:-} ]]
}

has_ros_package() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"$AMENT_PREFIX_PATH"
  for prefix in "${prefixes[@]}"; do
    [[ ! -d $prefix/share/$1 ]] || return 0
  done
  return 1
}

# Prints the fullest Cargo feature that the ROS 2 in force can build.
node_feature() {
  if has_ros_package nav2_msgs; then echo nav2; else echo ros; fi
}

# Usage: cargo_with_node build|test dev|release. Either builds both programs, in the folder exported as GRIDWAY_BIN.
cargo_with_node() {
  # r2r generates its bindings with libclang.
  need clang clang libclang-dev
  has_ros_package map_msgs || apt_install "ros-$ROS_DISTRO-map-msgs"
  local target=${CARGO_TARGET_DIR:-$root/target}
  # On going back to a ROS 2 that it has built for before, r2r would reuse its bindings but lose simulated time.
  rm -f "$target"/*/build/r2r-*/out/*/done
  cargo "$1" --manifest-path "$root/Cargo.toml" --config "$root/.cargo/config.toml" --locked \
    --target-dir "$target" --profile "$2" --features "$(node_feature)"
  GRIDWAY_BIN=$target/${2/dev/debug}
  export GRIDWAY_BIN
}

# Usage: build_node dev|release
build_node() {
  cargo_with_node build "$1"
}
