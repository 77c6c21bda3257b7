# Set-up shared by testing/run, perf/run and .ci/run. Source it from the root of the checkout.

# Installs those of the given Debian packages that are missing. Fails if that cannot be done.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing Debian packages: ${missing[*]}"
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get -qq -o Acquire::Retries=0 update &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y install "${missing[@]}" >/dev/null
}

# The tools may have come from elsewhere, so a failure is left for CMake to name.
install_build_tools() {
  install_packages g++ cmake ninja-build "$@" || echo "Could not install them; going on with what is here."
}

has_gpu() { nvidia-smi -L >/dev/null 2>&1; }

has_tbb() {
  echo '#include <tbb/parallel_for.h>' | "${CXX:-g++}" -E -x c++ - >/dev/null 2>&1 || install_packages libtbb-dev
}

# Usage: configure_in DIRECTORY SYSTEM CMAKE_ARGUMENT...
configure_in() {
  local directory=$1 system=$2 architecture=()
  shift 2
  if [ "$system" = CUDA ] && has_gpu; then
    architecture=(-DCMAKE_CUDA_ARCHITECTURES=native)
  fi
  cmake -S . -B "$directory" -G Ninja --log-level=WARNING --no-warn-unused-cli \
    -DTHRUST_DEVICE_SYSTEM="$system" "${architecture[@]}" "$@"
}

# The same, and then builds it.
build_in() {
  configure_in "$@"
  cmake --build "$1" --parallel "$(nproc)"
}

# Usage: install_cccl WHEEL_VERSION
# Installs that CCCL under build/, and sets `cccl_wheel` to the folder that holds its `include`.
install_cccl() {
  local version=$1
  local target=$PWD/build/cccl-$version
  cccl_wheel=$target/nvidia/cu13
  [ ! -e "$cccl_wheel/include" ] || return 0
  echo "Installing the nvidia-cuda-cccl $version wheel under build/"
  python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip
  python3 -m pip install --quiet --no-deps --root-user-action=ignore --target "$target" "nvidia-cuda-cccl==$version"
}

# Installs the newest CCCL that has been tested, and sets `newest_cccl` to its prefix.
install_newest_cccl() {
  install_cccl 13.3.5.0.6
  newest_cccl=$cccl_wheel/cccl
  ln -sfn ../include "$newest_cccl/include" # Where the wheel's CMake files look for its headers.
}

# Builds Debian's TBB with ThreadSanitizer under build/, and sets `sanitized_tbb` to its prefix. The sanitizer cannot
# see how an ordinary build orders its tasks, and would report each as a race.
install_sanitized_tbb() {
  local work=$PWD/build/tbb-tsan
  sanitized_tbb=$work/prefix
  [ ! -e "$sanitized_tbb" ] || return 0
  echo "Building TBB with ThreadSanitizer under build/"
  mkdir -p "$work"/{lists/partial,sources,tbb}
  sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >"$work/sources/debian.sources"
  local apt=(apt-get -qq -o Dir::Etc::SourceParts="$work/sources" -o Dir::Etc::SourceList=/dev/null
    -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work")
  (cd "$work" && "${apt[@]}" update && "${apt[@]}" source --download-only libtbb-dev) &&
    tar -xf "$work"/onetbb_*.orig.tar.* -C "$work/tbb" --strip-components=1 &&
    cmake -S "$work/tbb" -B "$work/objects" -G Ninja --log-level=ERROR -DTBB_SANITIZE=thread -DTBB_TEST=OFF -DTBB_STRICT=OFF \
      -DTBBMALLOC_BUILD=OFF -DCMAKE_INSTALL_PREFIX="$sanitized_tbb" &&
    cmake --build "$work/objects" --target install >/dev/null
}
