// Levenshtein distance from one query to many words, with a row of the table in private memory.
#define WIDTH 32

kernel void compare(constant uchar *query, int length, global const uchar *words, global const int *lengths,
                    global int *distances) {
    size_t word = get_global_id(0);
    int row[WIDTH + 1];
    for (int j = 0; j <= length; j++) row[j] = j;
    for (int i = 0; i < lengths[word]; i++) {
        uchar letter = words[word * WIDTH + i];
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int best = min(diagonal + (letter != query[j - 1]), min(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    distances[word] = row[length];
}
