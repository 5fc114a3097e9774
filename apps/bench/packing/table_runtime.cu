#include "bench/packing/table_runtime.hpp"

#include <warploom/warploom.cuh>

#include "bench/packing/body.cuh"

namespace warploom::bench {

struct table_task {
  using unit = table_unit;
  std::uint32_t* sums;
  bool cost_hint;

  __host__ __device__ demand needs(unit u) const {
    return {.shared_bytes = bytes_for<std::uint32_t>(u.words), .cost = cost_hint ? u.steps : 0};
  }
  __device__ void operator()(group& g, unit u) const {
    __builtin_assume(__isGlobal(sums));
    run_unit(u, g.shared<std::uint32_t>(u.words).data(), g.thread_rank(), sums);
  }
};

struct table_runtime::state {
  runtime<table_task> rt;
};

table_runtime::table_runtime() : state_(std::make_unique<state>()) {}

table_runtime::~table_runtime() = default;

variant table_runtime::runner(const job& work, mode timing) {
  const table_task task{work.sums(), work.cost_hint()};
  if (timing == mode::one_shot) {
    return {
        .launch = [this, task, &work] { state_->rt.submit(task, work.units(), {.wait_for_stream = false}).wait(); }};
  }
  const auto planned = std::make_shared<plan<table_task>>(state_->rt.make_plan(task, work.units()));
  return {.launch = [this, task, planned] { state_->rt.submit(task, *planned, {.wait_for_stream = false}).wait(); }};
}

void table_runtime::park() { state_->rt.park(); }

}  // namespace warploom::bench
