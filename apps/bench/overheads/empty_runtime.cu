#include "bench/overheads/empty_runtime.hpp"

#include <warploom/warploom.cuh>

#include <numeric>
#include <span>
#include <vector>

namespace warploom::bench {
namespace {

std::vector<std::uint32_t> indices(std::uint32_t count) {
  std::vector<std::uint32_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace

struct empty_task {
  using unit = std::uint32_t;
  tally body;

  __host__ __device__ demand needs(unit /*index*/) const { return {}; }
  __device__ void operator()(group& g, unit index) const { count_unit(body, index, g.thread_rank()); }
};

struct empty_runtime::state {
  runtime<empty_task> rt;
};

empty_runtime::empty_runtime() : state_(std::make_unique<state>()) {}

empty_runtime::~empty_runtime() = default;

runner empty_runtime::round_trip(tally body, std::uint32_t units, bool ordered) {
  return [this, body, ordered, all = indices(units)] {
    state_->rt.submit(empty_task{body}, all, {.wait_for_stream = ordered}).wait();
  };
}

runner empty_runtime::series(tally body, std::uint32_t batches, bool overlap) {
  return [this, body, batches, overlap] {
    const auto submit = [&](std::uint32_t index, bool may_overlap) {
      return state_->rt.submit(empty_task{body}, std::span<const std::uint32_t>(&index, 1),
                               {.wait_for_stream = false, .overlap = may_overlap});
    };
    for (std::uint32_t index = 0; index + 1 < batches; ++index) static_cast<void>(submit(index, overlap));
    // The last one follows all the others, so waiting for it waits for them.
    submit(batches - 1, false).wait();
  };
}

runner empty_runtime::planned(tally body, std::uint32_t units) {
  const empty_task task{body};
  const auto all = std::make_shared<plan<empty_task>>(state_->rt.make_plan(task, indices(units)));
  return [this, task, all] { state_->rt.submit(task, *all, {.wait_for_stream = false}).wait(); };
}

void empty_runtime::park() { state_->rt.park(); }

}  // namespace warploom::bench
