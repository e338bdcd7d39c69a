// One step of Floyd and Warshall's algorithm: a small launch, repeated for each vertex.
kernel void relax(global int *distances, int count, int via) {
    int to = get_global_id(0), from = get_global_id(1);
    int detour = distances[from * count + via] + distances[via * count + to];
    if (detour < distances[from * count + to]) distances[from * count + to] = detour;
}
