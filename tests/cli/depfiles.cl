// RUN: mkdir "my headers" system
// RUN: touch "my headers/a#$.h" system/b.h
// RUN: cp %s k.cl
// RUN: oxcl -M -I "my headers" -isystem system k.cl | check ALL
// RUN: oxcl -MM -MP -MT one -MQ "t w$o" -I "my headers" -isystem system k.cl | check OWN
// RUN: oxcl -c -MD -I "my headers" -isystem system k.cl -o out.spv
// RUN: cat out.d | check BESIDE
// RUN: oxcl -c -MD -MF deps -I "my headers" -isystem system k.cl -o out.spv
// RUN: cmp deps out.d

// Make reads the names back: the output is up to date until a header changes.
// RUN: sh -c 'printf "\ttrue\n" >> deps; touch -d 2001-01-01 k.cl system/b.h my*/*; make -q -f deps'
// RUN: sh -c 'touch -d 2000-01-01 k.cl system/b.h; touch -d 2000-06-01 out.spv; make -q -f deps; test $? = 1'

// ALL: k.o: k.cl {{\\$}}
// ALL-NEXT: my\ headers/a\#$$.h {{\\$}}
// ALL-NEXT: system/b.h
// OWN: one t\ w$$o: k.cl {{\\$}}
// OWN-NEXT: my\ headers/a\#$$.h
// OWN-NEXT: my\ headers/a\#$$.h:
// OWN-NOT: system
// BESIDE: out.spv: k.cl
#include "a#$.h"
#include <b.h>
kernel void k(void) {}
