#define LOAD(p) (*p)
#define TWICE(p) (2 * LOAD(p))
int twice(int n) { return TWICE(n); }
