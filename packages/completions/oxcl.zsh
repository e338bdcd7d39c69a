#compdef oxcl
# Completion for oxcl in zsh. The commands and flags come from its --help.

local -a help choices
help=("${(@f)$($words[1] --help)}")
case $PREFIX in
    -cl-std=*) compset -P '*='; compadd CL1.0 CL1.1 CL1.2 CL2.0 CL3.0 CL3.1 CLC++1.0 CLC++2021 ;;
    --target=*) compset -P '*='; compadd spirv64 spirv32 spir64 spir amdgcn-amd-amdhsa r600 ;;
    *=*) compset -P '*='; _files ;;
    -*)
        [[ $words[2] == run ]] && help+=("${(@f)$($words[1] run --help 2>/dev/null)}")
        choices=(${(f)"$(print -rl -- $help | sed -n 's/^  \(-[^ =,]*=\{0,1\}\).*/\1/p')"})
        compadd -S '' -- ${(M)choices:#*=}
        compadd -- ${choices:#*=}
        ;;
    *)
        ((CURRENT == 2)) && compadd -- ${(f)"$(print -rl -- $help | sed -n 's/^       oxcl \([a-z-]*\).*/\1/p')"}
        _files
        ;;
esac
