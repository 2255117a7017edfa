# shellcheck shell=bash
# For the scripts that cross-compile. Concurrency Kit's ck_md.h describes one architecture. A cross
# compiler would silently take the host's, and emit no fences. So the arm64 package is unpacked
# here, with package lists of its own. The result is $arm64_root, and $ck within it.
arm64_root=$PWD/build/arm64-ck/root
ck=$arm64_root/usr

if [[ ! -f $ck/include/ck_md.h ]]; then (
    mkdir -p build/arm64-ck/lists/partial
    cd build/arm64-ck || exit
    apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
        -o Dir::State::Lists="$PWD/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD")
    "${apt[@]}" update || echo "Going on with the package lists that could be had." >&2
    "${apt[@]}" download libck-dev
    dpkg-deb --extract libck-dev_*_arm64.deb root
) fi
