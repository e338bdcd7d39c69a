// Where outputs go, and that a failed run leaves none.
// RUN: cp %s a.cl
// RUN: cp %s "b c.cl"
// RUN: oxcl a.cl
// RUN: oxcl -c a.cl "b c.cl"
// RUN: oxcl -S a.cl
// RUN: sh -c 'cmp a.spv a.o && cmp a.o "b c.o" && grep -q OpEntryPoint a.s'
// RUN: cat %s | oxcl -x cl -c - -o - | spirv-val -

// RUN: not oxcl -DWRONG a.cl
// RUN: test ! -e a.spv
// RUN: cat %s | not oxcl -DWRONG - 2>&1 | check STDIN
// RUN: not oxcl -c a.cl "b c.cl" -o both.spv 2>&1 | check SEVERAL
// RUN: not oxcl -c a.cl ./a.cl 2>&1 | check TWICE
// RUN: not oxcl -E a.cl -o ./a.cl 2>&1 | check REPLACE
// RUN: cmp a.cl %s
// RUN: not oxcl a.cl -o absent/a.spv 2>&1 | check FOLDER
// RUN: not oxcl absent.cl a.cl 2>&1 | check ABSENT
// RUN: test -e a.spv
// Several inputs report in the order given.
// RUN: not oxcl -fsyntax-only -DWRONG "b c.cl" a.cl 2>&1 | check ORDER

// SEVERAL: oxcl: error: -o cannot name the output of several inputs
// TWICE: oxcl: error: two inputs would both write 'a.o'
// REPLACE: oxcl: error: the output would replace the source 'a.cl'
// FOLDER: oxcl: error: cannot write 'absent/a.spv'
// ABSENT: oxcl: error: cannot read 'absent.cl'
// ORDER: b c.cl:
// ORDER: a.cl:
kernel void clear(global int *out) {
#ifdef WRONG
    // STDIN: <stdin>:[[@LINE+1]]:6: error: use of undeclared identifier 'oot'
    *oot = 0;
#endif
}
