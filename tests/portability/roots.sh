# Fills a folder with the libraries that a target's build needs. Each function takes that folder.

source "$(dirname "${BASH_SOURCE[0]}")/debian_packages.sh"

# These are taken only for their headers, which serve every target.
header_packages=(libboost1.74-dev libgdal-dev libproj-dev libassimp-dev libcli11-dev libcpp-httplib-dev)

# Debian's releases of libc++ conflict with each other, so this one is not installed.
libc++_root() {
    unpack_alone "$1" "$(dpkg --print-architecture)" libc++-19-dev libc++abi-19-dev "${header_packages[@]}"
    unpack_source "$1/date" howardhinnant-date
}

aarch64_root() {
    unpack_with_dependencies "$1" arm64 libstdc++-12-dev libboost-test-dev libcurl4-openssl-dev \
        libdeflate-dev libfast-float-dev libfontconfig-dev libfreetype-dev libgeos-dev libgif-dev \
        libglm-dev libhowardhinnant-date-dev liblerc-dev libpng-dev libsqlite3-dev libwebp-dev \
        nlohmann-json3-dev
}

windows_root() {
    CONDA_OVERRIDE_WIN=10 "$(conda_program the DLLs)" create -y -q -p "$1/conda" --platform win-64 \
        --override-channels -c conda-forge lerc libcurl libdeflate libpng libsqlite libwebp-base zlib
    unpack_alone "$1" amd64 "${header_packages[@]}" libfast-float-dev libglm-dev nlohmann-json3-dev \
        libgeos-dev libgeos-c1v5 libgif-dev libgif7 libfreetype-dev libfreetype6 libfontconfig-dev libfontconfig1
    unpack_source "$1/date" howardhinnant-date
    # This header records the system that GDAL was built on.
    sed -i 's/\(SIZEOF_UNSIGNED_LONG\) 8/\1 4/; s/\(VSI_STAT64_T\) .*/\1 _stat64/' "$1/usr/include/gdal/cpl_config.h"
    local name
    for name in geos_c gif freetype fontconfig; do
        link_without_dll "$1" "$name"
    done
}

# Makes an import library that looks for its DLL only at the first call, with the names that Debian's
# library exports. All of the core then links, and a test that makes such a call fails.
link_without_dll() {
    local library=$1/usr/lib/lib$2
    {
        echo EXPORTS
        nm --dynamic --defined-only --format=just-symbols "$1/usr/lib/x86_64-linux-gnu/lib$2.so"
    } >"$library.def"
    x86_64-w64-mingw32-dlltool --input-def "$library.def" --dllname "$2.dll" --output-delaylib "$library.dll.a"
}
