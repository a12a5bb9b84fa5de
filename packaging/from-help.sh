#!/usr/bin/env bash
# Writes the man page and the shells' completions from what the command says of itself.
# Usage: from-help.sh COMMAND FOLDER
set -euo pipefail
multum=$1 folder=$2 here=$(dirname "$0")
mkdir -p "$folder"

commands() {
    "$multum" --help | sed -nE '/^Examples/q; s/^  ([a-z]+) +/\1\t/p'
}

# The command lists an option's choices when it refuses a value. With no input, it does no work.
refusal() {
    "$multum" "$@" 2>&1 || true
}

choices() {
    local command=$1 option=$2 text=$3 word
    if [[ $option == --format ]]; then # too many for a message: those of its help that are taken
        for word in ${text//[,;]/} $(choices bake --astc-blocks "" | sed 's/[^ ]*/astc-&/g'); do
            [[ $(refusal "$command" --format "$word") == *"'$word'"* ]] || echo "$word"
        done | xargs
    else
        refusal "$command" "$option" '?' | sed -nE "s/.* takes some of (.*), not '\?'/\1/p
            s/.* takes (([a-z0-9]+, )*[a-z0-9]+) or ([a-z0-9]+), not '\?'/\1 \3/p" | tr -d ,
    fi
}

# Rows for the completions, between tabs: command, option, its value's name, choices, description.
# A command's own row comes first, and has no option.
rows() {
    local command summary option value text
    while IFS=$'\t' read -r command summary; do
        printf '%s\t\t\t\t%s\n' "$command" "$summary"
        while IFS=: read -r option value text; do
            printf '%s\t%s\t%s\t%s\t%s\n' "$command" "$option" "$value" \
                "${value:+$(choices "$command" "$option" "$text")}" "${text%%;*}"
        done < <("$multum" "$command" --help | awk -f "$here/options.awk")
    done < <(commands)
}

table=$(rows)
awk -F '\t' -f "$here/bash.awk" <<<"$table" >"$folder/multum.bash"
awk -F '\t' -f "$here/zsh.awk" <<<"$table" >"$folder/_multum"
awk -F '\t' -f "$here/fish.awk" <<<"$table" >"$folder/multum.fish"
{
    "$multum" --help
    commands | cut -f1 | xargs -I {} "$multum" {} --help
} | awk -v version="$("$multum" --version)" -f "$here/man.awk" >"$folder/multum.1"
