#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "bench/collectives/rounds.hpp"
#include "common/cuda_resources.hpp"

namespace warploom::bench {
namespace {

/// CUB gives the result to one thread, which passes it on. That barrier also frees the storage for the next round.
template <class T, int Threads, int Algorithm>
__device__ T cub_reduce(T value) {
  using reducer = cub::BlockReduce<T, Threads, static_cast<cub::BlockReduceAlgorithm>(Algorithm)>;
  __shared__ typename reducer::TempStorage storage;
  __shared__ T passed;
  value = reducer(storage).Sum(value);
  if constexpr (Threads == 32) return __shfl_sync(~0U, value, 0);
  if (threadIdx.x == 0) passed = value;
  __syncthreads();
  return passed;
}

/// Two stores in turn spare it a barrier between rounds.
template <class T, int Threads, int Algorithm, collective Kind>
__device__ T cub_scan(T value, std::uint32_t round) {
  using scanner = cub::BlockScan<T, Threads, static_cast<cub::BlockScanAlgorithm>(Algorithm)>;
  __shared__ typename scanner::TempStorage storage[2];
  if constexpr (Kind == collective::inclusive_scan) {
    scanner(storage[round % 2]).InclusiveSum(value, value);
  } else {
    scanner(storage[round % 2]).ExclusiveSum(value, value);
  }
  return value;
}

template <class T, int Threads, int Algorithm, collective Kind>
__global__ void __launch_bounds__(Threads) cub_rounds(std::uint32_t* sums) {
  const auto rank = static_cast<T>(threadIdx.x);
  auto result = static_cast<T>(blockIdx.x % 16);
#pragma unroll 2
  for (std::uint32_t round = 0; round < collective_rounds; ++round) {
    if constexpr (Kind == collective::reduce) {
      result = cub_reduce<T, Threads, Algorithm>(next_operand(result, rank));
    } else {
      result = cub_scan<T, Threads, Algorithm, Kind>(next_operand(result, rank), round);
    }
  }
  if (threadIdx.x == Threads - 1) sums[blockIdx.x] += static_cast<std::uint32_t>(result);
}

using cub_kernel = void (*)(std::uint32_t*);

template <class T, collective Kind, int Threads = 32>
cub_kernel cub_kernel_of(std::uint32_t warps, int algorithm) {
  if constexpr (Threads < 1024) {
    if (warps * 32 != Threads) return cub_kernel_of<T, Kind, 2 * Threads>(warps, algorithm);
  }
  constexpr cub_kernel kernels[cub_algorithms] = {cub_rounds<T, Threads, 0, Kind>, cub_rounds<T, Threads, 1, Kind>,
                                                  cub_rounds<T, Threads, 2, Kind>};
  return kernels[algorithm];
}

template <class T>
cub_kernel cub_kernel_of(const collective_work& work, int algorithm) {
  if (work.kind == collective::reduce) return cub_kernel_of<T, collective::reduce>(work.warps, algorithm);
  if (work.kind == collective::inclusive_scan)
    return cub_kernel_of<T, collective::inclusive_scan>(work.warps, algorithm);
  return cub_kernel_of<T, collective::exclusive_scan>(work.warps, algorithm);
}

}  // namespace

void launch_with_cub(const collective_work& work, int algorithm, cudaStream_t stream) {
  const cub_kernel kernel = work.is_float ? cub_kernel_of<float>(work, algorithm) : cub_kernel_of<int>(work, algorithm);
  kernel<<<work.units, work.warps * 32, 0, stream>>>(work.sums);
  WARPLOOM_APP_CUDA(cudaGetLastError());
}

}  // namespace warploom::bench
