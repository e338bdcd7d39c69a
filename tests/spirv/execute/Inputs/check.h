// The frame of the self-checking kernels that scripts/run_on_driver.py runs.
#define GLOBAL_SIZE 128
#define LOCAL_SIZE 32

// `scratch` is 4,096 ints that start as zeros and last from one kernel of a file to the next.
#define TEST(name, ...) kernel void name(global int *verdicts, global int *scratch, ##__VA_ARGS__)

// A line's verdict is 0 if it was never reached, 1 if it always held, and 2 if not.
#define CHECK(condition) atomic_max(verdicts + __LINE__, (condition) ? 1 : 2)
