// A batch that runs as ordinary kernels on a caller's stream.
#include "engine/host_engine.hpp"
#include "support/profiler_range.hpp"
#include "support/threads.hpp"

namespace warploom::detail {

bool host_engine::begin_launch(stream_handle stream) {
  require_driver();
  expect_exit_from_this_thread();
  return device_->query(stream, true) == stream_state::capturing;
}

batch_handle host_engine::launch(const task_bytes& task, const host_units& units, stream_handle stream) {
  const profiler_range range{"launch"};
  const traced_span span{trace_.get(), "launch"};
  if (begin_launch(stream)) {
    const std::shared_ptr<const plan_state> plan = build_plan(*this, shapes_, task, units);
    return capture(task, plan->units, plan, stream);
  }
  packed_batch packed{task};
  if (units.count <= most_binned_on_host) {
    pack_few(packed, cache_, sizes(), units, task.unit_size);
  } else {
    stager staging{packed, cache_, sizes(), units, task.unit_size};
    finish_staging(staging);
    packed.describe(staging.units());
  }
  return launch_on_lane(task, packed, stream);
}

batch_handle host_engine::launch(const task_bytes& task, const ready_units& units,
                                 const std::shared_ptr<const plan_state>& plan, stream_handle stream) {
  const profiler_range range{"launch"};
  const traced_span span{trace_.get(), "launch"};
  if (begin_launch(stream)) return capture(task, units, plan, stream);
  packed_batch packed{task};
  packed.describe(units);
  return launch_on_lane(task, packed, stream);
}

launch_plan host_engine::plan_launch(const task_bytes& task, packed_batch& packed) {
  return {packed, task, grid_, shapes_, device_->facts(), cache_, deals_};
}

batch_handle host_engine::capture(const task_bytes& task, const ready_units& units,
                                  std::shared_ptr<const plan_state> plan, stream_handle stream) {
  forget_graphs(false);
  packed_batch packed{task};
  packed.describe(units);
  batch_handle made{shared_from_this(), make_state()};
  launch_pool::graph captured = launches_.capture(packed, plan_launch(task, packed), *made.state, stream);
  captured.plan = std::move(plan);
  const lock_type lock{mutex_};
  launches_.add(std::move(captured));
  return made;
}

/// Writes the batch's record to the lane.
launch_pool::lane& host_engine::reserve_lane(packed_batch& packed, bool by_pieces, stream_handle stream) {
  launch_pool::lane* lane = nullptr;
  const auto try_to_reserve = [&] {
    std::vector<std::shared_ptr<const plan_state>> unused_plans;  // which must outlast the lock
    lock_type lock{mutex_};
    unused_plans = launches_.forget_graphs(false);
    resident_.dismiss();  // the launches on that stream need its SMs
    while ((lane = launches_.find_lane(stream, by_pieces)) == nullptr) {
      lock.unlock();
      launch_pool::lane made = launches_.make_lane(by_pieces);
      lock.lock();
      launches_.add(std::move(made));
    }
    if (lane->reserved || lane->ring->full()) {
      lane = nullptr;
      return false;
    }
    lane->reserved = true;
    lane->stream = stream;
    packed.stamp(static_cast<u32>(lane->ring->next() + 1));
    lane->ring->write(packed.batch);
    return true;
  };
  wait_until(try_to_reserve, [&] { return dismiss(), is_hopeless(); });
  if (lane == nullptr) fault_.throw_if_set();
  return *lane;
}

batch_handle host_engine::launch_on_lane(const task_bytes& task, packed_batch& packed, stream_handle stream) {
  const launch_plan kernels = plan_launch(task, packed);
  batch_handle made{shared_from_this(), make_state()};
  made.state->by_pieces = kernels.by_pieces();
  launch_pool::lane& lane = reserve_lane(packed, kernels.by_pieces(), stream);
  const u32 sequence = packed.batch.header.launch - 1;
  u32 sent = 0;
  try {
    for (; sent < kernels.kernels(); ++sent)
      launches_.launch(lane, kernels.kernel(sent, lane.ring->layout(), sequence));
  } catch (const std::exception& problem) {
    if (sent != 0 && !fault_.device_is_dead()) fault_.set(problem.what());  // half of the batch is on its way
    const lock_type lock{mutex_};
    lane.reserved = false;
    throw;
  }
  lock_type lock{mutex_};
  lane.reserved = false;
  lane.ring->publish(packed, made.state, reclaimer_.take_order());
  resident_.dismiss();  // another thread may have woken the kernel just ahead of this launch
  lock.unlock();
  launcher_.send(launcher::sender::own_thread);
  return made;
}

/// The copy may have to wait for the driver, and `cancel` must not. The lookout then hears of it after the first units.
void host_engine::cancel_before_start(const batch_state& batch) {
  auto copy = [this, alive = shared_from_this(), ring = batch.home, sequence = batch.sequence] {
    const std::scoped_lock lock{cancelling_};
    if (!closed_) ring->cancel_on_device(sequence);
  };
  call_detached("warploom-cancel", std::move(copy)).wait_for(std::chrono::milliseconds{20});
}

}  // namespace warploom::detail
