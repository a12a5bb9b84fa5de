#!/usr/bin/env bash
# Lists each comma operator that is not in the head of a `for`, and fails if there is one.
# Usage: commas.sh BUILD_FOLDER FILE...
set -euo pipefail

query='match binaryOperator(hasOperatorName(","), expr().bind("comma"),
    unless(isExpansionInSystemHeader()), unless(isExpandedFromMacro("MT_FAIL")),
    unless(hasParent(binaryOperator(hasOperatorName(",")))),
    unless(hasParent(forStmt(unless(hasBody(equalsBoundNode("comma")))))))'
! clang-query -p "$1" -c 'set bind-root false' -c "${query//$'\n'/ }" "${@:2}" 2>/dev/null |
    sed -n 's/: note: "comma" binds here/: a comma operator; write one statement a line/p' | sort -u | grep .
