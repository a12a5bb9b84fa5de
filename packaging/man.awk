# From `multum --help`, followed by each command's, to a man page.
function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    while (match(text, /`[^`]*`/))
        text = substr(text, 1, RSTART - 1) "\\fB" substr(text, RSTART + 1, RLENGTH - 2) "\\fR" \
               substr(text, RSTART + RLENGTH)
    return (text ~ /^[.']/ ? "\\&" : "") text
}

NR == 1 {
    print ".TH MULTUM 1 \"\" \"" version "\" \"User Commands\"\n.nh\n.ad l"
    print ".SH NAME\nmultum \\- " roff(substr($0, 8, length($0) - 8))
    next
}

/^Usage: / {
    print ".SH " ($3 == "COMMAND" ? "SYNOPSIS" : "MULTUM " toupper($3))
    print ".B " roff(substr($0, 8))
    next
}

/^$/ { blank = 1; next }

/^[A-Z].*:$/ { print ".SS " roff(substr($0, 1, length($0) - 1)); blank = 0; next }

/^  multum / { print ".br\n" roff(substr($0, 3)); next }

# A command or an option, then its description.
/^  [^ ]/ {
    tag = text = substr($0, 3)
    sub(/  +[^- ].*/, "", tag)
    text = substr(text, length(tag) + 1)
    sub(/^ +/, "", text)
    print ".TP\n\\fB" roff(tag) "\\fR" (text ? "\n" roff(text) : "")
    blank = 0
    next
}

{
    sub(/^ +/, "")
    print (blank ? ".PP\n" : "") roff($0)
    blank = 0
}

END { print ".SH SEE ALSO\nThe manual, installed as \\fIshare/doc/multum/README.md\\fR." }
