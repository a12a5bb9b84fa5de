#!/usr/bin/env bash
# Fails if a folder of src/ includes one that docs/architecture.md lists after it, or does not list,
# or if one other than base/ calls the operating system.
set -euo pipefail
cd "$(dirname "$0")/.."

# shellcheck disable=SC2016 # the backticks are Markdown's
order=$(sed -n 's/^| `src\/\([a-z]*\)\/`.*/\1/p' docs/architecture.md | xargs)
grep -rE '^#include "[a-z]+/' src | awk -F '[/"]' -v order="multum $order" '
    BEGIN { for (i = split(order, names, " "); i; i--) rank[names[i]] = i }
    {
        split($0, quoted, "\""); split(quoted[2], path, "/")
        if (!rank[$2] || rank[path[1]] > rank[$2]) { print "includes the wrong way: " $0; wrong = 1 }
    }
    END { exit wrong }'

# Nor may any folder but base/ include a header that is not standard C's or a library's.
system='unistd|pthread|fcntl|dirent|sched|dlfcn|glob|fnmatch|utime|time|signal|threads|windows|sys/[a-z]*'
if grep -rE "^#include <($system)\.h>|\b(pthread_[a-z_]+|fopen|getenv)\(" src --exclude-dir=base; then
    echo "only src/base/ may call the operating system"
    exit 1
fi
