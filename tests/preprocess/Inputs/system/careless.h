int careless(int i) { if (i = 1) return 1; }
#define SIZE 1
#define SIZE 2
