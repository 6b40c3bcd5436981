// The workload's kernel, which the harness includes too. Its arithmetic is exact, and the order of its calls shows.
__global__ void churn(const unsigned* piece, unsigned* lane, int count, int rounds) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    unsigned value = lane[i] + piece[i];
    for (int round = 0; round < rounds; ++round) value = (value ^ (value >> 15)) * 2654435761U;
    lane[i] = value;
}
