#!/usr/bin/env bash
# Installs the missing packages of the named groups of packages.txt, and says which.
set -euo pipefail
cd "$(dirname "$0")/.."

install_debian_packages() {
    local missing=() group package program
    while read -r group package program; do
        if [[ " $* " != *" $group "* ]] || { [[ -n $program ]] && command -v "$program" >/dev/null; }; then
            continue
        fi
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done <scripts/packages.txt
    ((${#missing[@]})) || return 0

    echo "Installing missing packages: ${missing[*]}"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update || true # one unreachable source need not stop the rest
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

if command -v apt-get >/dev/null; then
    install_debian_packages "$@"
else
    echo "This is not Debian or Ubuntu: install the equivalents of scripts/packages.txt yourself."
fi

if [[ " $* " == *" test "* && ! tests/command/node_modules/.package-lock.json -nt tests/command/package-lock.json ]]; then
    echo "Installing the npm packages of tests/command/package.json"
    npm ci --prefix tests/command --ignore-scripts --no-audit --no-fund --loglevel=error
fi
