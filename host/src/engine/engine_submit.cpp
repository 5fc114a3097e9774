// A batch's way into the ring.
#include "engine/host_engine.hpp"
#include "pack/graph_plan.hpp"
#include "support/profiler_range.hpp"
#include "support/text.hpp"

namespace warploom::detail {

batch_handle host_engine::submit(const submission& request, const host_units& units) {
  const profiler_range range{"submit"};
  require_device();
  if (units.count > most_binned_on_host) return submit_many(request, units);
  packed_batch packed{request.task};
  {
    const traced_span span{trace_.get(), "bin"};
    pack_few(packed, cache_, sizes(), units, request.task.unit_size);
  }
  return enqueue_and_send(request, packed);
}

batch_handle host_engine::submit_many(const submission& request, const host_units& units) {
  // A batch that `after` cancels would end, and give up its staging, without waiting for the host.
  // One that a stream waits for must not turn out to need another launch.
  if (request.after_count == 0 && !request.order_stream && kernel_is_idle()) return enqueue_then_stage(request, units);
  packed_batch packed{request.task};
  stager staging{packed, cache_, sizes(), units, request.task.unit_size};
  finish_staging(staging);
  pack(packed, cache_, staging.units());
  return enqueue_and_send(request, packed);
}

/// The kernel pulls the units while they are being staged. It waits for this thread, so this thread must wait for
/// nothing: another's `cudaFree` can hold up any call to the driver until the kernel ends. So a wake comes last.
batch_handle host_engine::enqueue_then_stage(const submission& request, const host_units& units) {
  batch_handle made;
  workload work;
  launcher::sender sender = launcher::sender::own_thread;
  std::exception_ptr refusal;
  try {
    packed_batch packed{request.task};
    stager staging{packed, cache_, sizes(), units, request.task.unit_size};
    pack(packed, cache_, staging.units());
    sender = enqueue(request, packed, made);
    finish_staging(staging);
    work = workload_of(staging.units(), request.task.type);
    if (trace_ != nullptr) trace_->doorbell(static_cast<u32>(made.state->sequence), tracer::clock::now());
  } catch (...) {
    refusal = std::current_exception();
  }
  lock_type{mutex_}, resident_.wake_if_due();
  launcher_.send(sender);
  if (refusal) std::rethrow_exception(refusal);
  lock_type{mutex_}, resident_.settle(*made.state, work);
  launcher_.send(sender);
  fault_.throw_if_set();
  return made;
}

void host_engine::finish_staging(stager& staging) {
  const traced_span span{trace_.get(), "bin"};
  staging.finish();
}

bool host_engine::kernel_is_idle() {
  const lock_type lock{mutex_};
  retire();
  return resident_.is_idle();
}

batch_handle host_engine::submit(const submission& request, const ready_units& units) {
  const profiler_range range{"submit"};
  require_device();
  packed_batch packed{request.task};
  pack(packed, cache_, units);
  return enqueue_and_send(request, packed);
}

std::shared_ptr<const plan_state> host_engine::make_plan(const task_bytes& task, const host_units& units) {
  const profiler_range range{"make_plan"};
  require_driver();
  const traced_span span{trace_.get(), "bin"};
  return build_plan(*this, shapes_, task, units);
}

std::shared_ptr<const plan_state> host_engine::make_graph(const task_bytes& task, const host_units& units,
                                                          std::span<const edge> edges, const graph_kernel& code) {
  const profiler_range range{"make_plan"};
  require_driver();
  const traced_span span{trace_.get(), "bin"};
  std::shared_ptr<const plan_state> plan = build_graph(*this, task, units, edges);
  std::call_once(graphs_allowed_, [&] {
    dismiss();  // or the device would wait for a kernel that lingers
    device_->load(code);
    const lock_type lock{mutex_};
    resident_.allow_graphs();
  });
  return plan;
}

std::shared_ptr<batch_state> host_engine::make_state() {
  return std::allocate_shared<batch_state>(std::pmr::polymorphic_allocator<batch_state>{&states_});
}

bool host_engine::stream_is_busy(const submission& request) {
  const bool uses_stream = request.wait_for_stream || request.order_stream;
  if (!uses_stream && request.stream == nullptr) return false;  // the legacy stream cannot be captured
  stream_state state{};
  const auto usable = [&] {
    state = device_->query(request.stream, !request.wait_for_stream);
    return state != stream_state::locked || !uses_stream;
  };
  try {
    // If the capture is another thread's, it will soon end.
    if (!wait_until(usable, std::chrono::seconds{1})) {
      throw error{
          "cannot submit after the default stream while a blocking stream is being captured; "
          "name another stream, or use launch to put the batch in the graph"};
    }
  } catch (const error&) {
    throw_if_hopeless();
    throw;
  }
  if (state == stream_state::capturing) {
    throw error{"cannot submit on a stream that is being captured; use launch to put the batch in the graph"};
  }
  return state == stream_state::busy;
}

/// Null if the batch need not wait for its stream.
std::shared_ptr<stream_mark> host_engine::mark_busy_stream(const submission& request) {
  if (!stream_is_busy(request)) return nullptr;
  std::shared_ptr<stream_mark> mark = device_->mark(request.stream);
  // A small upload ends this soon, and then costs no launch that later batches would have to wait for.
  constexpr std::chrono::microseconds patience{50};
  const bool hurries = request.high_priority && (lock_type{mutex_}, resident_.ring().oldest() != nullptr);
  return hurries && wait_until([&] { return mark->has_passed(); }, patience) ? nullptr : mark;
}

void host_engine::hold_stream(stream_handle stream, const batch_state& batch) {
  launcher_.send_all();
  fault_.throw_if_set();
  const auto sequence = static_cast<u32>(batch.sequence);
  device_->hold_stream(stream, batch.home->layout().outcome_of(sequence), outcome::of(sequence, false).bits);
  held_streams_.add(device_->mark(stream));
}

void host_engine::wait_for_room(lock_type& lock) {
  const channel& ring = resident_.ring();
  if (ring.retiring_is_due()) retire();
  for (; ring.full(); retire()) {
    const u64 oldest = ring.retired();
    lock.unlock();
    launcher_.send(launcher::sender::own_thread);
    // Another thread may refill the slot meanwhile, so do not wait long for this one batch.
    wait_until([&] { return ring.outcome_of(oldest).has_value(); }, [&] { return is_hopeless(); },
               std::chrono::milliseconds{20});
    fault_.throw_if_set();
    lock.lock();
  }
}

/// Fills in the record's `after` list, and returns whether one of those batches has already ended badly. A list that is
/// too long for one record is folded into empty batches. Leaves room in the ring for the record.
bool host_engine::resolve_after(lock_type& lock, const submission& request, packed_batch& packed) {
  std::shared_ptr<batch_state> join;
  for (std::size_t index = 0;;) {
    wait_for_room(lock);
    // Only batches that are not retired may be named: the device keeps no older outcomes.
    std::array<u32, most_after> named{};
    std::size_t names = 0;
    const auto name = [&](const batch_state& earlier) {
      if (earlier.retired) return earlier.trouble.has_value();
      named[names++] = static_cast<u32>(earlier.sequence);
      return false;
    };
    bool doomed = join != nullptr && name(*join);
    for (; !doomed && index < request.after_count && names < most_after; ++index) {
      const batch_handle& earlier = request.after(request.after_context, index);
      doomed = earlier.state != nullptr && name(*earlier.state);
    }
    if (doomed || index == request.after_count) {
      packed.start_after({named.data(), names});
      return doomed;
    }

    packed_batch empty{{}};
    empty.start_after({named.data(), names});
    join = make_state();
    resident_.publish(empty, join, reclaimer_.take_order(), {});
  }
}

batch_handle host_engine::enqueue_and_send(const submission& request, packed_batch& packed) {
  batch_handle made;
  launcher_.send(enqueue(request, packed, made));
  fault_.throw_if_set();
  if (request.order_stream) hold_stream(request.stream, *made.state);
  return made;
}

launcher::sender host_engine::enqueue(const submission& request, packed_batch& packed, batch_handle& made) {
  expect_exit_from_this_thread();
  for (std::size_t index = 0; index < request.after_count; ++index) {
    const batch_handle& earlier = request.after(request.after_context, index);
    if (earlier.state != nullptr && earlier.state->home != &resident_.ring()) {
      throw error{text("after[", index, "] was not submitted to this runtime; order a launch by its stream")};
    }
  }
  packed.schedule(request);
  made = {shared_from_this(), make_state()};
  if (request.track_units) packed.track_in(made.state->track_units(cache_, packed.batch.header.count));
  const std::shared_ptr<stream_mark> behind = mark_busy_stream(request);

  lock_type lock{mutex_};
  const bool doomed = resolve_after(lock, request, packed);
  const bool alone = oldest_in_flight() == reclaimer_.next_order();
  resident_.publish(packed, made.state, reclaimer_.take_order(), {doomed, behind, request.order_stream});
  lock.unlock();

  if (behind != nullptr && request.high_priority && !alone) {
    streams_.add({.is_due = [behind, state = made.state] { return has_ended(*state) || behind->has_passed(); },
                  .run =
                      [this, behind, state = made.state] {
                        if (behind->has_passed()) lock_type{mutex_}, resident_.let_pass(*state);
                      }});
  }
  // Where marking the stream has just got through, a launch will too.
  if (behind != nullptr || alone) return launcher::sender::caller;
  return request.high_priority ? launcher::sender::own_thread_in_haste : launcher::sender::own_thread;
}

}  // namespace warploom::detail
