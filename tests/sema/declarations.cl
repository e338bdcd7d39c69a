// RUN: oxcl -cl-std=CL1.2 -fsyntax-only -verify -verify-ignore-unexpected=note %s

typedef int Count;
typedef float Count; // expected-error {{redefinition of 'Count' as 'float', where it was 'int'}}
typedef unsigned int uint;
typedef int uchar; // expected-error {{redefinition of 'uchar' as 'int', where it was 'uchar'}}

int twice(int);
int twice(const int n) { return 2 * n; }
int twice(int n) { return n + n; } // expected-error {{redefinition of 'twice'}}
int thrice(int);
float thrice(int); // expected-error {{redefinition of 'thrice' with type 'float (int)', where it was 'int (int)'}}
void exported(void);
static void exported(void) {} // expected-error {{redefinition of 'exported' as static}}
__attribute__((weak)) static void feeble(void) {} // expected-error {{a static function cannot be weak}}

extern constant int limit;
constant int limit = 4;
constant int limit = 5; // expected-error {{redefinition of 'limit'}}
constant int step = 1; // expected-error {{redefinition of 'step'}}
int clamp(int own) { return own; }

untyped(void); // expected-error {{this declaration names no type}}
void parameters(int a, int a); // expected-error {{redefinition of 'a' as a parameter}}
void nothing(void, int); // expected-error {{a parameter cannot have type 'void'}}
void qualified(const void); // expected-error {{'void' for no parameters cannot be qualified}}
int many(void)[2]; // expected-error {{a function cannot return 'int [2]'}}
constant unsigned float odd = 1; // expected-error {{'float' cannot be short, long, signed or unsigned in this way}}
constant restrict int narrow = 1; // expected-error {{only a pointer can be 'restrict', not 'int'}}
inline constant int fast = 1; // expected-error {{only a function can be 'inline'}}

struct Node { struct Node next; }; // expected-error {{this field has the incomplete type 'struct Node'}}
struct Twins { int a; union { int a; }; }; // expected-error {{redefinition of 'a' as a field}}
struct Open { int rest[]; int count; }; // expected-error {{only the last field can be an array of unknown length}}
struct Tag { int a; };
union Tag *other(void); // expected-error {{the tag 'Tag' belongs to 'struct Tag'}}
struct Tag { int b; }; // expected-error {{redefinition of 'Tag'}}
enum Empty {}; // expected-error {{an enumeration needs at least one enumerator}}
enum Halves { Half = 0.5 }; // expected-error {{an enumerator's value must be an integer, not 'double'}}

void locals(int n) {
    int n; // expected-error {{redefinition of 'n'}}
    int uint, min, pipe;
    Tag tag; // expected-error {{'Tag' is a tag, not a type name}}
    Cuont count; // expected-error {{unknown type name 'Cuont'}}
    int open[]; // expected-error {{this variable has the incomplete type 'int []'}}
    int negative[-1]; // expected-error {{an array's length cannot be negative}}
    void none; // expected-error {{a variable cannot have type 'void'}}
}

void lengths(int n) {
    const int four = 4;
    const int table[] = {1};
    const float two = 2;
    int a[four * 2], b[(int)4.5], c[sizeof n], d[limit], e[0];
    int f[n]; // expected-error {{OpenCL has no variable-length arrays}}
    int g[table[0]]; // expected-error {{OpenCL has no variable-length arrays}}
    int h[(int)two]; // expected-error {{OpenCL has no variable-length arrays}}
    int i[1 || n]; // expected-error {{OpenCL has no variable-length arrays}}
}
