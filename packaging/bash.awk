# From the rows of from-help.sh to bash's completion.
!$2 { commands = commands $1 " "; order[++count] = $1; next }
{ options[$1] = options[$1] " " $2 }
$4 { values = values "    '" $1 " " $2 "') words='" $4 "' ;;\n" }

END {
    print "# Completion for multum. Where it offers nothing, bash offers files."
    print "_multum() {"
    print "    local current=$2 previous=$3 words="
    print "    case $COMP_CWORD in 1) words='" commands "--help --version' ;; esac"
    print "    case \"${COMP_WORDS[1]} $previous\" in\n" values "    esac"
    print "    [[ $current == -* ]] && case ${COMP_WORDS[1]} in"
    for (i = 1; i <= count; i++)
        print "    " order[i] ") words='" substr(options[order[i]], 2) "' ;;"
    print "    esac"
    print "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")"
    print "}"
    print "complete -o default -F _multum multum"
}
