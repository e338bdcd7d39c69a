# Completion for oxcl in bash. The commands and flags come from its --help.

_oxcl() {
    # Bash splits words at '=', so the word is taken from the line.
    local line=${COMP_LINE:0:COMP_POINT}
    local word=${line##* } command=${COMP_WORDS[1]} choices=
    case $word in
        -cl-std=*) choices='CL1.0 CL1.1 CL1.2 CL2.0 CL3.0 CL3.1 CLC++1.0 CLC++2021' ;;
        --target=*) choices='spirv64 spirv32 spir64 spir amdgcn-amd-amdhsa r600' ;;
        *=*) return ;;
        -*)
            [[ $command == run ]] || command=
            choices=$({ "$1" --help; [[ $command ]] && "$1" run --help 2>/dev/null; } | sed -n 's/^  \(-[^ =,]*=\{0,1\}\).*/\1/p')
            ;;
        *)
            if ((COMP_CWORD == 1)); then
                choices=$("$1" --help | sed -n 's/^       oxcl \([a-z-]*\).*/\1/p')
                compopt -o filenames 2>/dev/null
                mapfile -t COMPREPLY < <(compgen -f -- "$word")
            elif [[ $command == builtins ]]; then
                choices=$("$1" builtins --all | sed -n 's/^[^#(]*[ *]\([A-Za-z0-9_]*\)(.*/\1/p' | uniq)
            fi
            ;;
    esac
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$choices" -- "${word#*=}")
    [[ ${COMPREPLY[*]} == *= ]] && compopt -o nospace 2>/dev/null
    return 0
}

complete -o default -F _oxcl oxcl
