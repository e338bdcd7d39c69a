// RUN: oxcl -cl-std=CL2.0 -fsyntax-only -verify -verify-ignore-unexpected=note %s

typedef pipe int Input;
void fine(pipe int a, write_only pipe float4 b, Input c);
void two_way(read_write pipe int p); // expected-error {{a pipe is either read_only or write_only}}
void of_pointers(pipe int *p); // expected-error {{a pipe's packets cannot be pointers, such as 'generic int *'}}
void placed(global pipe int p); // expected-error {{a parameter is always private, so it cannot be global}}
void backwards(int pipe p); // expected-error {{'pipe' comes before the type of its packets}}
// expected-error@+1 {{'Input' (aka 'read_only pipe int') already has an access qualifier}}
void changed(write_only Input p);
pipe int everywhere; // expected-error {{only a parameter can have type 'read_only pipe int'}}

struct Shared { global int *data; };
struct Own { int *data; };
kernel void by_shared(struct Shared s, global int *global *p);
// expected-error@+1 {{a kernel cannot take 'struct Own': a pointer from the host is to global, constant or local memory}}
kernel void by_own(struct Own s);
// expected-error@+1 {{a kernel cannot take 'ndrange_t': its size may differ between the host and the device}}
kernel void by_range(ndrange_t range);
