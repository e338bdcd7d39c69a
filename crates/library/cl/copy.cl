// Asynchronous copies. One thread runs a whole work-group, so one work-item copies at once, and waiting is a barrier.

#include "library.h"

// The last work-item copies, so that all the others have come this far.
static bool is_copier(void) {
    return get_local_linear_id() + 1 == get_local_size(0) * get_local_size(1) * get_local_size(2);
}

SPECIALIZED void copy_bytes(uchar *to, const uchar *from, size_t bytes) {
    if (is_copier()) __builtin_memcpy(to, from, bytes);
}

// Steps are in bytes.
SPECIALIZED void copy_strided(uchar *to, const uchar *from, size_t bytes, size_t count, size_t to_step,
                              size_t from_step) {
    if (!is_copier()) return;
    for (size_t index = 0; index < count; index++) {
        __builtin_memcpy(to + index * to_step, from + index * from_step, bytes);
    }
}
