// 64-bit FNV-1a of strings of different lengths.
kernel void hash(global const uchar *text, global const int *starts, global ulong *hashes, int count) {
    int i = get_global_id(0);
    if (i >= count) return;
    ulong hash = 0xcbf29ce484222325UL;
    for (int at = starts[i]; at < starts[i + 1]; at++) hash = (hash ^ text[at]) * 0x100000001b3UL;
    hashes[i] = hash;
}
