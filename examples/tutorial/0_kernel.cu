// Where the tutorial starts: an ordinary kernel, in which every block reserves room for the longest segment.
#include <stdexcept>

#include "problem.hpp"

constexpr unsigned longest = 8000;

__global__ void rank_keys(const segment* segments, const int* keys, unsigned* ranks) {
  __shared__ int own[longest];
  const segment s = segments[blockIdx.x];
  for (unsigned i = threadIdx.x; i < s.count; i += blockDim.x) own[i] = keys[s.first + i];
  __syncthreads();
  for (unsigned i = threadIdx.x; i < s.count; i += blockDim.x) {
    unsigned rank = 0;
    for (unsigned j = 0; j < s.count; ++j) rank += own[j] < own[i];
    ranks[s.first + i] = rank;
  }
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
}

template <class T>
T* upload(const std::vector<T>& values) {
  T* copy = nullptr;
  check(cudaMalloc(&copy, values.size() * sizeof(T)));
  check(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

int main() try {
  if (int gpus = 0; cudaGetDeviceCount(&gpus) != cudaSuccess) {
    std::cout << "skipped: an ordinary kernel needs a GPU\n";
    return 77;
  }
  const problem input;
  std::vector<unsigned> result(input.keys.size());
  segment* segments = upload(input.segments);
  int* keys = upload(input.keys);
  unsigned* ranks = upload(result);

  rank_keys<<<input.segments.size(), 32>>>(segments, keys, ranks);
  check(cudaGetLastError());

  check(cudaMemcpy(result.data(), ranks, result.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  check(cudaFree(segments));
  check(cudaFree(keys));
  check(cudaFree(ranks));
  return input.check(result);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
