// The ranks of a CSR array whose offsets only the device knows, between two kernels on one stream.
#include <warploom/warploom.cuh>

#include "problem.hpp"

struct rank_rows {
  using unit = unsigned;

  const unsigned* offsets;
  const int* keys;
  unsigned* ranks;

  __host__ __device__ warploom::demand needs(unsigned row) const {
    return {.shared_bytes = warploom::bytes_for<int>(offsets[row + 1] - offsets[row]), .warps = warploom::auto_warps};
  }

  __device__ void operator()(warploom::group& g, unsigned row) const {
    const unsigned first = offsets[row];
    const unsigned count = offsets[row + 1] - first;
    const auto own = g.shared<int>(count);
    for (unsigned i = g.thread_rank(); i < count; i += g.num_threads()) own[i] = keys[first + i];
    g.sync();
    for (unsigned i = g.thread_rank(); i < count; i += g.num_threads()) {
      unsigned rank = 0;
      for (unsigned j = 0; j < count; ++j) rank += own[j] < own[i];
      ranks[first + i] = rank;
    }
  }
};

namespace {

constexpr unsigned threads = 256;

/// From the row of each key, which never falls, to where each row starts and how many there are.
__global__ void find_rows(const unsigned* row_of, unsigned size, unsigned* offsets, unsigned* rows) {
  const unsigned at = blockIdx.x * threads + threadIdx.x;
  if (at >= size) return;
  for (unsigned row = at == 0 ? 0 : row_of[at - 1] + 1; row <= row_of[at]; ++row) offsets[row] = at;
  if (at + 1 != size) return;
  *rows = row_of[at] + 1;
  offsets[*rows] = size;
}

__global__ void count_least(const unsigned* ranks, unsigned size, unsigned* least) {
  const unsigned at = blockIdx.x * threads + threadIdx.x;
  if (at < size && ranks[at] == 0) atomicAdd(least, 1);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
}

}  // namespace

int main() try {
  if (!warploom::gpu_available()) {
    std::cout << "skipped: no GPU\n";
    return 77;
  }
  const problem input;
  std::vector<unsigned> host_rows;
  for (unsigned row = 0; row < input.segments.size(); ++row) {
    host_rows.insert(host_rows.end(), input.segments[row].count, row);
  }
  constexpr unsigned most_rows = 1000;
  const auto size = static_cast<unsigned>(input.keys.size());
  const unsigned blocks = (size + threads - 1) / threads;

  warploom::runtime<rank_rows> rt;
  const auto keys = rt.make_buffer(input.keys);
  const auto row_of = rt.make_buffer(host_rows);
  const auto offsets = rt.make_buffer<unsigned>(most_rows + 1);
  const auto rows = rt.make_buffer<unsigned>(1);
  const auto ranks = rt.make_buffer<unsigned>(size);
  const auto least = rt.make_buffer<unsigned>(1);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));

  const warploom::device_indices each_row{.count = most_rows,
                                          .most = {warploom::bytes_for<int>(8000), warploom::auto_warps},
                                          .count_on_device = rows.data()};
  find_rows<<<blocks, threads, 0, stream>>>(row_of.data(), size, offsets.data(), rows.data());
  const warploom::batch ranked = rt.launch(rank_rows{offsets.data(), keys.data(), ranks.data()}, each_row, stream);
  count_least<<<blocks, threads, 0, stream>>>(ranks.data(), size, least.data());
  check(cudaGetLastError());
  check(cudaStreamSynchronize(stream));
  ranked.wait();

  check(cudaStreamDestroy(stream));
  const std::vector<unsigned> result = ranks.to_host();
  return input.check(result) | (least.to_host()[0] == std::ranges::count(result, 0U) ? 0 : 1);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
