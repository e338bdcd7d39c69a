// RUN: oxcl --builtins %S/../../examples/vendor/acme.cldef -Dcl_acme_dsp -c %S/../../examples/vendor/filter.cl -o - \
// RUN:   | spirv-val -
// RUN: oxcl --builtins %S/../../examples/vendor/acme.cldef -cl-ext=+cl_acme_dsp -S %s -o - | check
// RUN: oxcl --builtins %S/../../examples/vendor/acme.cldef -fsyntax-only -verify=absent %s
// RUN: oxcl --builtins %S/../../examples/vendor/acme.cldef -Dcl_acme_dsp -fstrict-opencl-extensions -fsyntax-only \
// RUN:   -verify=strict %s
// RUN: not oxcl --builtins %S/Inputs/mistaken.cldef -fsyntax-only %s 2>&1 | check MISTAKE

// MISTAKE: mistaken.cldef:3:19: error:
// MISTAKE: did you mean 'float'?

// CHECK: LinkageAttributes "_Z8acme_macDv2_fS_S_" Import
kernel void k(global float2 *data) {
    *data = acme_square(*data);
    // absent-error@-1 {{the function 'acme_square' needs the extension 'cl_acme_dsp'}}
    // strict-error@-2 {{no matching function}} strict-note@-2 {{'cl_acme_dsp' to be enabled}}
}
