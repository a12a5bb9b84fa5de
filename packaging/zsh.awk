# From the rows of from-help.sh to zsh's completion.
function escaped(text) {
    gsub(/\[|\]|:/, "\\\\&", text)
    gsub(/'/, "'\\''", text)
    return text
}

!$2 {
    commands = commands "    '" $1 ":" escaped($5) "'\n"
    cases = cases (cases ? " ;;\n" : "") $1 ") _arguments -S '*:input:_files'"
    next
}

{
    value = $3 ? ":" escaped($3) ":" ($4 ? "(" $4 ")" : "_files") : ""
    cases = cases " \\\n    '*" $2 ($5 ? "[" escaped($5) "]" : "") value "'"
}

END {
    print "#compdef multum"
    print "local -a commands=(\n" commands ")"
    print "if ((CURRENT == 2)); then\n    _describe command commands\n    return\nfi"
    print "shift words\n((CURRENT--))"
    print "case $words[1] in\n" cases " ;;\nesac"
}
