// The operator's task and its runtime.
#include <warploom/warploom.cuh>

#include <map>
#include <mutex>

#include "ragged.hpp"
#include "softmax.cuh"

namespace ragged {

struct softmax_task {
  using unit = unsigned;
  static constexpr unsigned longest_kept = 12'000;  ///< a longer row is kept in its results

  rows input;

  /// Negative for a row that does not lie within the values.
  __host__ __device__ std::int64_t length_of(unit row) const {
    const std::int64_t first = input.offsets[row];
    const std::int64_t end = input.offsets[row + 1];
    return first >= 0 && first <= end && end <= input.size ? end - first : -1;
  }

  __host__ __device__ static warploom::demand demand_for(std::int64_t length) {
    if (length > longest_kept) return {.shared_bytes = warploom::bytes_for<float>(partials), .warps = 32};
    return {.shared_bytes = warploom::bytes_for<float>(partials + length), .warps = warploom::auto_warps};
  }

  __host__ __device__ warploom::demand needs(unit row) const { return demand_for(length_of(row)); }

  __device__ void operator()(warploom::group& g, unit row) const {
    const std::int64_t length = length_of(row);
    if (length < 0) return g.fail(1);
    const float* from = input.values + input.offsets[row];
    float* to = input.results + input.offsets[row];
    float* partial = g.shared<float>(partials).data();
    if (length > longest_kept) return softmax_row(g, from, to, length, to, partial);
    softmax_row(g, from, to, length, g.shared<float>(length).data(), partial);
  }
};

namespace {

struct device_state {
  explicit device_state(int device) : rt{{.device = device}} {}

  warploom::runtime<softmax_task> rt;
  warploom::batch newest;
};

std::mutex mutex;  // guards what the next function returns

/// A captured launch needs its runtime for as long as the graph is replayed.
device_state& state_of(int device) {
  static std::map<int, device_state> states;
  return states.try_emplace(device, device).first->second;
}

}  // namespace

void softmax(const rows& input, int device, cudaStream_t stream) {
  const warploom::device_indices each_row{input.count, softmax_task::demand_for(softmax_task::longest_kept)};
  const std::scoped_lock lock{mutex};
  device_state& state = state_of(device);
  state.newest = state.rt.launch(softmax_task{input}, each_row, stream);
}

void check(int device) {
  const warploom::batch newest = (std::scoped_lock{mutex}, state_of(device).newest);
  const std::vector<warploom::failure> failed = newest.failures();
  if (failed.empty()) return;
  throw std::invalid_argument{"the offsets of row " + std::to_string(failed[0].unit) + " are out of order or range"};
}

}  // namespace ragged
