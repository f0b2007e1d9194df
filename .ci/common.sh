# shellcheck shell=bash
# Each check starts here: at the repository's root, stopping at the first failure, with a place for what it installs.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools="$PWD/target/ci"
PATH="$tools/python/bin:$tools/node_modules/.bin:$PATH"

pip_install() {
    [[ -x $tools/python/bin/pip ]] || python3 -m venv "$tools/python"
    "$tools/python/bin/pip" install --quiet --disable-pip-version-check "$@"
}

npm_install() {
    npm install --silent --save-exact --prefix "$tools" "$@"
}

# Puts packages of conda-forge on the PATH. Each is NAME=VERSION, and the first names the folder that holds them.
use_conda() {
    local prefix="$tools/${1/=/-}"
    if [[ ! -d $prefix/bin ]]; then
        micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
    fi
    PATH="$prefix/bin:$PATH"
}

install_postgres() {
    if ! { command -v initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb'; } >/dev/null; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq -y postgresql
    fi
}

# Builds the binary, and makes it the `synsema` on the PATH.
use_synsema() {
    cargo build --quiet --locked
    PATH="$PWD/target/debug:$PATH"
}

# Puts Node.js 22 on the PATH, for the packages that refuse an older one.
use_node_22() {
    local version=22.22.3
    local node="$tools/node-$version"
    if [[ ! -x $node/bin/node ]]; then
        micromamba create --yes --quiet --prefix "$node" --override-channels --channel conda-forge "nodejs=$version"
    fi
    PATH="$node/bin:$PATH"
}
