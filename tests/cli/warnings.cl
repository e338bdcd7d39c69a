// RUN: oxcl -fsyntax-only %s 2>&1 | check DEFAULT
// RUN: oxcl -fsyntax-only -Wall -Wno-parentheses %s 2>&1 | check ALL
// RUN: oxcl -fsyntax-only -pedantic %s 2>&1 | check PEDANTIC
// RUN: not oxcl -fsyntax-only -Werror %s 2>&1 | check RAISED
// RUN: not oxcl -fsyntax-only -Werror=parentheses %s 2>&1 | check RAISED
// RUN: not oxcl -fsyntax-only -pedantic-errors %s 2>&1 | check REFUSED
// RUN: oxcl -fsyntax-only -Werror -Wno-error=parentheses %s 2>&1 | check DEFAULT
// RUN: oxcl -fsyntax-only -Werror -Wall -w -verify %s
// RUN: oxcl -fsyntax-only -Wno-everything -Wno-only-clang-has-this -verify %s
// RUN: oxcl -fsyntax-only -Wparenthesis %s 2>&1 | check TYPO
// expected-no-diagnostics

// DEFAULT: warning: this condition is an assignment [-Wparentheses]
// DEFAULT: 1 warning generated.
// ALL: warning: unused variable 'spare' [-Wunused-variable]
// ALL: 1 warning generated.
// PEDANTIC: warning: extra ';' outside a function [-Wextra-semi]
// RAISED: error: this condition is an assignment [-Werror,-Wparentheses]
// REFUSED: error: extra ';' outside a function
// TYPO: oxcl: warning: unknown warning option '-Wparenthesis'; did you mean '-Wparentheses'?
void check(int i) {
    int spare;
    if (i = 1) {}
};
