# Unpacks Debian's packages into a folder. apt works on a state of its own there, so that nothing on
# this machine is installed, upgraded or removed.

# Runs apt-get with the machine's sources, for the architecture $1, in the folder $2.
private_apt() {
    local architecture=$1 state=$2
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    touch "$state/status"
    (cd "$state/archives" && apt-get -qq -y -o APT::Architecture="$architecture" \
        -o APT::Architectures="$architecture" -o APT::Sandbox::User="$(id -un)" \
        -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state" "${@:3}")
}

# Unpacks the packages $3... of the architecture $2 into $1, with all that they depend on.
unpack_with_dependencies() {
    private_apt "$2" "$1/apt" update
    private_apt "$2" "$1/apt" install --download-only --no-install-recommends "${@:3}"
    unpack_downloads "$1"
}

# Unpacks only the packages $3... of the architecture $2 into $1.
unpack_alone() {
    private_apt "$2" "$1/apt" update
    private_apt "$2" "$1/apt" download "${@:3}"
    unpack_downloads "$1"
}

unpack_downloads() {
    local file
    for file in "$1"/apt/archives/*.deb; do
        dpkg-deb --extract "$file" "$1"
    done
    rm -r "${1:?}/apt"
    # An absolute link would lead out of the folder, to this machine's own file.
    find "$1" -type l -lname '/*' | while read -r file; do
        ln -sfn "$1$(readlink "$file")" "$file"
    done
}

# Unpacks the upstream source of Debian's source package $2 into $1.
unpack_source() {
    local state=$1/apt sources
    mkdir -p "$state"
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Origin: Debian' \
        'Created-By: Packages' | sort -u >"$state/sources.list"
    sources=(-o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=-)
    private_apt "$(dpkg --print-architecture)" "$state" "${sources[@]}" update
    private_apt "$(dpkg --print-architecture)" "$state" "${sources[@]}" source --download-only "$2"
    tar -x -f "$state"/archives/*.orig.tar.?z -C "$1" --strip-components=1
    rm -r "$state"
}
