# Usage: complete.sh SCRIPT WORD...   Prints the completions of the last word.
source "$1"
shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
COMP_POINT=${#COMP_LINE}
_oxcl "$1"
printf '<%s>' "${COMPREPLY[@]}"
