# From the rows of from-help.sh to fish's completion.
function quoted(text) {
    gsub(/'/, "\\'", text)
    return "'" text "'"
}

!$2 {
    print "complete -c multum -n __fish_use_subcommand -f -a " $1 " -d " quoted($5)
    next
}

{
    name = $2 ~ /^--/ ? "-l " substr($2, 3) : "-s " substr($2, 2)
    value = $4 ? " -x -a " quoted($4) : $3 ? " -r" : ""
    print "complete -c multum -n '__fish_seen_subcommand_from " $1 "' " name value " -d " quoted($5)
}
