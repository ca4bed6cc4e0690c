# The work of `./run portability`, which sources this file: builds the core for another compiler,
# processor or system, and runs its tests there.

source tests/portability/roots.sh

# Builds the core and its tests for the target $1, and any further CMake targets after it.
build_for() {
    local root=$build/root
    if [[ ! -f $root.ready ]]; then
        rm -rf "$root"
        mkdir -p "$root"
        "$1_root" "$root"
        touch "$root.ready"
    fi
    cmake -S . -B "$build/build" -G Ninja --log-level=WARNING -Wno-dev --no-warn-unused-cli \
        --toolchain "$PWD/tests/portability/$1.cmake" -DTARGET_ROOT="$root" \
        -DCORE_ONLY=ON -DQUICK_BUILD="${QUICK_BUILD:-ON}" -DCMAKE_UNITY_BUILD=ON -DWARNINGS_AS_ERRORS=ON
    ninja -C "$build/build" -j "$(cores)" -k 0 all "${@:2}"
}

run_all_tests() {
    ctest --test-dir "$build/build" --output-on-failure -j "$(cores)"
}

check_libc++() {
    need build libc++
    build_for libc++ above_core
    ulimit -s 512  # This many kilobytes are all the stack that macOS gives a thread.
    run_all_tests
}

check_aarch64() {
    need build emulator aarch64
    QUICK_BUILD=OFF build_for aarch64  # Emulation is slow, so the tests are optimized too.
    run_all_tests
    "$python" tests/portability/vector_code.py "$build/build"
}

check_windows() {
    need build windows
    build_for windows above_core
    export WINEPREFIX=$build/wine WINEPATH=$build/root/conda/Library/bin WINEDEBUG=-all LC_ALL=C.UTF-8
    export WINEDLLOVERRIDES=winedbg.exe=d  # A crash must end the test, and not start a debugger.
    echo "There is no GEOS here, so two tests of triangulate and the parser of CityJSON are left out."
    wine "$build/build/tests/core_tests.exe" --report_level=short \
        --run_test='!triangulate/repairs_rings,keeps_many_holes_that_touch_at_their_corners'
    wine "$build/build/tests/parser_tests.exe" --report_level=short -- cityjson
}

# Checks the targets that are named, or else all of them.
portability() {
    if [[ -n ${CONDA_PREFIX:-} ]] || ! command -v apt-get >/dev/null; then
        echo "run: this needs Debian 12, with no conda environment active" >&2
        exit 1
    fi
    (($#)) || set -- libc++ aarch64 windows
    local target
    for target; do
        declare -F "check_$target" >/dev/null || { usage >&2; exit 2; }
        printf '\n== %s\n' "$target"
        (
            build=$build-portability/$target
            "check_$target"
        )
    done
}
