// The one implementation of `engine`. Its members are in the engine_*.cpp files, by topic.
#pragma once

#include <future>
#include <memory_resource>

#include "engine/reclaimer.hpp"
#include "engine/resident_kernel.hpp"
#include "pack/stager.hpp"
#include "ring/held_streams.hpp"
#include "ring/launches.hpp"
#include "support/brief_mutex.hpp"
#include "support/exit_guard.hpp"
#include "support/waiting.hpp"
#include "support/watcher.hpp"

namespace warploom::detail {

class host_engine final : public engine {
 public:
  host_engine(std::unique_ptr<platform> device, const kernel& code, const options& settings, const tuning& knobs);

  const runtime_info& info() const override { return info_; }
  const geometry& sizes() const override { return grid_.sizes; }

  batch_handle submit(const submission& request, const host_units& units) override;
  batch_handle submit(const submission& request, const ready_units& units) override;
  batch_handle launch(const task_bytes& task, const host_units& units, stream_handle stream) override;
  batch_handle launch(const task_bytes& task, const ready_units& units, const std::shared_ptr<const plan_state>& plan,
                      stream_handle stream) override;
  std::shared_ptr<const plan_state> make_plan(const task_bytes& task, const host_units& units) override;

  std::shared_ptr<const plan_state> make_graph(const task_bytes& task, const host_units& units,
                                               std::span<const edge> edges, const graph_kernel& code) override;
  void park() override;
  void shut_down() noexcept override;
  void note_owner(const void* runtime) noexcept override { owner_ = runtime; }

  bool await(batch_state& batch, std::chrono::nanoseconds timeout) override;
  void check(batch_state& batch) override;
  std::vector<failure> failures(batch_state& batch) override;
  std::size_t progress(batch_state& batch) override;
  bool unit_ready(batch_state& batch, std::size_t unit) override;
  std::vector<running_unit> running(batch_state& batch) override;
  void cancel(batch_state& batch) override;
  void on_done(const batch_state& batch, std::function<void()> callback) override;

  std::byte* allocate(std::size_t bytes) override;
  void release_later(std::byte* memory, std::size_t bytes) noexcept override;
  void fill(std::byte* device, const void* from, std::size_t bytes) override;
  void download(void* to, const std::byte* device, std::size_t bytes, stream_handle stream) override;

  /// The deleter, which waits for nothing.
  static void destroy(host_engine* ended) noexcept;

 private:
  using lock_type = std::unique_lock<brief_mutex>;

  /// Throws in a forked child, and stops a thread that `exit` has barred.
  void require_own_process() const;
  /// Also throws if the device is lost to this thread.
  device_state require_device();
  /// Also throws in a host function, for a call that cannot do without the driver.
  void require_driver();
  /// What every wait asks now and then.
  bool is_hopeless();
  void throw_if_hopeless();

  batch_handle submit_many(const submission& request, const host_units& units);
  batch_handle enqueue_then_stage(const submission& request, const host_units& units);
  void finish_staging(stager& staging);
  /// Whether the kernel is awake with no batch in flight. Another thread may change that at once.
  bool kernel_is_idle();

  /// Returns whether the stream is being captured.
  bool begin_launch(stream_handle stream);
  batch_handle capture(const task_bytes& task, const ready_units& units, std::shared_ptr<const plan_state> plan,
                       stream_handle stream);
  batch_handle launch_on_lane(const task_bytes& task, packed_batch& packed, stream_handle stream);
  launch_pool::lane& reserve_lane(packed_batch& packed, bool by_pieces, stream_handle stream);
  launch_plan plan_launch(const task_bytes& task, packed_batch& packed);
  void cancel_before_start(const batch_state& batch);

  // Those that take a lock need it held, and may let go of it while they wait.
  /// Returns who should send the launches that it has queued.
  launcher::sender enqueue(const submission& request, packed_batch& packed, batch_handle& made);
  batch_handle enqueue_and_send(const submission& request, packed_batch& packed);
  bool stream_is_busy(const submission& request);
  std::shared_ptr<stream_mark> mark_busy_stream(const submission& request);
  void hold_stream(stream_handle stream, const batch_state& batch);
  bool resolve_after(lock_type& lock, const submission& request, packed_batch& packed);
  void wait_for_room(lock_type& lock);
  std::shared_ptr<batch_state> make_state();

  /// Needs the lock, as do the next two.
  template <class Visit>
  void for_each_channel(Visit visit) {
    visit(resident_.ring());
    launches_.for_each_channel(visit);
  }
  void retire();
  /// Batches from this place in the order of submission on may still be in flight.
  u64 oldest_in_flight();
  /// Releases the dropped memory whose batches have ended, or waits for the thread that is doing so.
  void reclaim();
  void forget_graphs(bool all);

  void dismiss();
  void wait_for_earlier_batches();
  void wait_for_kernels();
  void drain_and_close() noexcept;

  void tick() noexcept;
  void tidy_memory();
  bool driver_answers();
  void begin_exit() noexcept;
  void watch_exit();
  void end_exit() noexcept;
  void cancel_everything();
  bool is_at_work();

  static bool has_ended(const batch_state& batch);
  std::optional<verdict> verdict_of(batch_state& batch);
  std::optional<std::string> explain_fault(const std::string& cause);

  home_process home_;
  std::unique_ptr<platform> device_;
  memory_cache cache_;
  std::pmr::synchronized_pool_resource states_;
  std::unique_ptr<tracer> trace_;
  grid grid_;
  std::vector<memory_block> pools_;
  const shape_policy shapes_;
  runtime_info info_;
  fault_latch fault_;
  launcher launcher_;
  bool deals_;
  held_streams held_streams_;

  std::once_flag graphs_allowed_;
  std::mutex cancelling_;  ///< held throughout a copy that cancels a launch; take it before `mutex_`
  std::mutex releasing_;   ///< held throughout `reclaim`; take it before `mutex_`
  std::mutex inquiring_;   ///< held throughout `running`; the same
  brief_mutex mutex_;      ///< guards the four below, and is held across no call to the driver
  resident_kernel resident_;
  launch_pool launches_;
  reclaimer reclaimer_;
  bool closed_ = false;

  std::atomic<const void*> owner_{nullptr};
  std::atomic<bool> may_be_left_at_exit_{false};
  std::optional<exit_guard> exit_guard_;

  /// Only `tick` uses it.
  struct {
    std::future<void> knock;
    std::chrono::steady_clock::time_point knocked_at;
    std::chrono::steady_clock::time_point span_began;
    u64 span_moment = 0;   ///< the cache's, when that began
    u64 stale_before = 0;  ///< the same for the span before
    bool gave_up = false;  ///< on the batches that `exit` was waiting for
  } upkeep_;
  std::jthread ticker_;
  watcher callbacks_;
  watcher streams_;  ///< lets high priority pass; no callback can hold it up
};

}  // namespace warploom::detail
