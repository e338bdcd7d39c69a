# Completion for oxcl in fish. The commands and flags come from its --help.

function __oxcl_flags
    oxcl $argv --help 2>/dev/null | string replace -rf '^  (-[^ =,]*=?)(?:.*?  +(.*)|.*)' '$1\t$2'
end

complete -c oxcl -n __fish_is_first_arg -a '(oxcl --help | string replace -rf "^       oxcl ([a-z-]+).*" \'$1\')'
complete -c oxcl -n 'string match -q -- "-*" (commandline -ct)' -a '(__oxcl_flags)'
complete -c oxcl -n '__fish_seen_subcommand_from run; and string match -q -- "-*" (commandline -ct)' -a '(__oxcl_flags run)'
complete -c oxcl -o cl-std -x -a 'CL1.0 CL1.1 CL1.2 CL2.0 CL3.0 CL3.1 CLC++1.0 CLC++2021'
complete -c oxcl -l target -x -a 'spirv64 spirv32 spir64 spir amdgcn-amd-amdhsa r600'
