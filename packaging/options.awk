# From one command's --help to a line per option: OPTION:VALUE:DESCRIPTION.

# Records the short and long names in `words`, such as "-o, --output FILE", and returns the last.
function note(words, text,    count, word, i, name) {
    count = split(words, word, / +/)
    for (i = 1; i <= count; i++) {
        if (word[i] !~ /^(-[a-z]|--[a-z][-a-z]*),?$/)
            continue
        name = word[i]
        sub(/,$/, "", name)
        if (!(name in texts))
            names[++total] = name
        texts[name] = text
        # In "-o, --output FILE" the value belongs to both.
        if (word[i + (word[i] ~ /^-[a-z],$/) + 1] ~ /^[A-Z]/)
            values[name] = word[i + (word[i] ~ /^-[a-z],$/) + 1]
    }
    return name
}

/^Usage:.* -o / { note("-o OUTPUT", "where to write") }

/^  -/ {
    tag = text = substr($0, 3)
    sub(/  +[^- ].*/, "", tag)
    text = substr(text, length(tag) + 1)
    sub(/^ +/, "", text)
    last = note(tag, text)
    next
}

/^    +/ && last {
    sub(/^ +/, "")
    texts[last] = texts[last] " " $0
    next
}

{ last = "" }

END {
    note("--help", "list the options")
    for (i = 1; i <= total; i++)
        print names[i] ":" values[names[i]] ":" texts[names[i]]
}
