// An engine's start, its waits for the device, and its end.
#include "engine/host_engine.hpp"
#include "platform/geometry.hpp"
#include "ring/pools.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"
#include "support/profiler_range.hpp"
#include "support/ticker.hpp"

namespace warploom::detail {
namespace {

/// `choose_geometry`, with what the environment asks for.
grid plan_grid(const device_facts& facts, const kernel& code, options settings, const tuning& knobs, bool tracing) {
  settings.checked = settings.checked || switched_on("WARPLOOM_CHECKED");
  grid gpu = choose_geometry(facts, code, settings, knobs);
  gpu.pool.trace_capacity = tracing ? tracer::capacity : 0;
  return gpu;
}

}  // namespace

std::shared_ptr<engine> engine::create(const kernel& code, const options& settings, const tuning& knobs) {
  const profiler_range range{"runtime"};
  stop_if_barred();
  std::unique_ptr<platform> device = settings.backend == backend::cpu
                                         ? make_cpu_platform(code, knobs.seed)
                                         : make_cuda_platform(code, settings.device, knobs.pool_mapped);
  if (knobs.wrap_platform) device = knobs.wrap_platform(std::move(device));
  return {new host_engine{std::move(device), code, settings, knobs}, host_engine::destroy};
}

host_engine::host_engine(std::unique_ptr<platform> device, const kernel& code, const options& settings,
                         const tuning& knobs)
    : device_{std::move(device)},
      cache_{*device_},
      trace_{tracer::from_environment()},
      grid_{plan_grid(device_->facts(), code, settings, knobs, trace_ != nullptr)},
      pools_{allocate_pools(cache_, grid_)},
      shapes_{device_->facts(), grid_.limits, knobs},
      info_{describe_runtime(device_->facts(), settings.backend, grid_, shapes_.largest_dense())},
      fault_{*device_, [this](const std::string& cause) { return explain_fault(cause); }},
      launcher_{*device_, fault_, trace_.get()},
      deals_{!knobs.never_deal},
      resident_{*device_, cache_, launcher_, trace_.get(), grid_, shapes_, settings, knobs},
      launches_{*device_, cache_, grid_},
      reclaimer_{*device_},
      exit_guard_{std::in_place, settings.backend == backend::cuda,
                  exit_guard::actions{[this] { begin_exit(); }, [this] { end_exit(); }}},
      ticker_{start_ticker("warploom-upkeep", std::chrono::milliseconds{10}, [this] { tick(); })},
      callbacks_{"warploom-done", [this] { return is_hopeless(); }},
      streams_{"warploom-stream", [this] { return is_hopeless(); }} {
  log_debug(info_.device_name, ": ", info_.blocks, " blocks of ", code.block_warps, " warps, ", info_.max_shared_bytes,
            " bytes a unit, ", info_.registers, " registers, ", info_.local_bytes, " local bytes");
}

std::optional<std::string> host_engine::explain_fault(const std::string& cause) {
  std::optional<std::string> reported;
  const auto consider = [&](const channel& ring) {
    if (!reported) reported = describe_fault(ring.layout().host.report->fault);
  };
  const lock_type lock{mutex_};
  for_each_channel(consider);
  launches_.for_each_graph(consider);
  if (!reported && sizes().guard != 0 && cause.find("illegal instruction") != std::string::npos) {
    return "a task probably called __syncthreads, which checked mode forbids; use g.sync(), or <warploom/block.cuh>";
  }
  return reported;
}

void host_engine::require_own_process() const {
  if (home_.forked()) throw error{"the runtime belongs to the process that this one was forked from; make a new one"};
  stop_if_barred();
}

device_state host_engine::require_device() {
  require_own_process();
  const device_state state = device_->state();
  if (state == device_state::reset || state == device_state::exiting) is_hopeless();
  fault_.throw_if_set();
  return state;
}

void host_engine::require_driver() {
  if (require_device() == device_state::in_callback) throw error{describe_state(device_state::in_callback)};
}

bool host_engine::is_hopeless() {
  require_own_process();
  return fault_.poll();
}

void host_engine::throw_if_hopeless() {
  if (is_hopeless()) fault_.throw_if_set();
}

void host_engine::dismiss() {
  {
    const lock_type lock{mutex_};
    resident_.dismiss();
  }
  launcher_.send(launcher::sender::own_thread);
}

void host_engine::wait_for_earlier_batches() {
  const u64 end = (lock_type{mutex_}, reclaimer_.next_order());
  wait_until(
      [&] {
        const lock_type lock{mutex_};
        retire();
        return oldest_in_flight() >= end;
      },
      [&] { return is_hopeless(); });
  fault_.throw_if_set();
  reclaim();
}

void host_engine::wait_for_kernels() {
  dismiss();
  launcher_.send_all();
  wait_until(device_->resident_fence(), [&] { return fault_.device_is_dead(); });
}

void host_engine::park() {
  const profiler_range range{"park"};
  const traced_span span{trace_.get(), "park"};
  log_debug("parking");
  require_driver();
  wait_for_kernels();
  forget_graphs(false);
  wait_for_earlier_batches();
  lock_type{mutex_}, resident_.forget_habits();
  cache_.release_surplus(cache_.now());
  device_->return_memory();
}

void host_engine::shut_down() noexcept try {
  if (home_.forked()) return;
  if (device_->state() != device_state::in_callback) return drain_and_close();
  start_thread("warploom-end", [this, alive = shared_from_this()] { drain_and_close(); }).detach();
} catch (const std::exception& problem) {
  write_warning_log(problem.what());
}

void host_engine::drain_and_close() noexcept {
  const auto attempt = [](auto action) {
    try {
      action();
    } catch (const std::exception& problem) {
      write_warning_log(problem.what());
    }
  };
  attempt([&] { callbacks_.finish(); });  // first, since they may submit
  attempt([&] { streams_.finish(); });
  exit_guard_.reset();
  ticker_ = {};
  const bool usable = device_->state() == device_state::usable;
  if (usable) {
    attempt([&] { lock_type{mutex_}, resident_.ring().abandon_unfinished(); });
    attempt([&] { wait_for_kernels(); });
    const auto launches_have_ended = [&] { return lock_type{mutex_}, retire(), launches_.is_idle(); };
    const auto is_quiet = [&] {
      return launches_have_ended() && launches_.finished() && held_streams_.forget_passed() == 0;
    };
    attempt([&] { wait_until(is_quiet, [&] { return fault_.device_is_dead(); }); });
    if (trace_ != nullptr) attempt([&] { trace_->write(*device_, grid_); });
  }
  launcher_.stop();
  if (upkeep_.knock.valid()) upkeep_.knock.wait();
  attempt([&] { fault_.poll(); });
  attempt([&] { forget_graphs(true); });
  if (device_->state() != device_state::usable) return;  // its mapped memory may have gone with the context

  attempt([&] {
    const std::scoped_lock lock{cancelling_, inquiring_, mutex_};
    retire();
    closed_ = true;
    resident_.ring().close();
    launches_.close();
  });
  attempt([&] { reclaim(); });
  pools_.clear();
  cache_.release_all();
  device_->return_memory();
}

/// Destroying a stream waits for any thread that is in `cudaFree`, and a host function may not do it at all. Another
/// thread then does it later. A forked child leaves its copy alone.
void host_engine::destroy(host_engine* ended) noexcept try {
  if (ended->home_.forked()) return;
  const device_state state = ended->device_->state();
  const bool may_block =
      ended->info_.backend == backend::cuda && (state == device_state::usable || state == device_state::in_callback);
  std::shared_ptr<host_engine> last{ended};
  if (!may_block) return;
  auto knock = [held = state == device_state::usable ? last : std::move(last)]() mutable {
    held->device_->knock();
    held.reset();
  };
  const std::future<void> answered = call_detached("warploom-end", std::move(knock));
  if (state == device_state::usable) answered.wait_for(std::chrono::milliseconds{50});
} catch (const std::exception& problem) {
  write_warning_log(problem.what());
}

}  // namespace warploom::detail
