// The resident kernel as the host sees it: its ring, and all that decides when it wakes, parks and changes shape.
#pragma once

#include <warploom/host/parking.hpp>
#include <warploom/host/stay.hpp>

#include "engine/launcher.hpp"
#include "ring/channel.hpp"

namespace warploom::detail {

/// The engine's mutex guards it. It only queues launches: after any change, the caller has the launcher send them.
class resident_kernel {
 public:
  /// Each launch gets the limits and the pools of `like`. `trace` may be null.
  resident_kernel(platform& device, memory_cache& cache, launcher& launches, tracer* trace, const grid& like,
                  const shape_policy& shapes, const options& settings, const tuning& knobs);

  channel& ring() { return ring_; }

  /// Whether it is awake with no batch in flight.
  bool is_idle() const { return ring_.oldest() == nullptr && policy_.is_awake(closed()); }

  /// What the engine has found out about a batch.
  struct terms {
    bool doomed = false;                  ///< a batch in its `after` has ended badly
    std::shared_ptr<stream_mark> behind;  ///< what it must wait for, or null
    bool holds_stream = false;            ///< a stream is about to wait for it
  };

  /// Publishes a batch, for which the ring has room, and sees to it that a launch will run it. For a batch that is
  /// still being staged, the launch is left to `wake_if_due`.
  void publish(packed_batch& packed, std::shared_ptr<batch_state> state, u64 order, terms asked);

  /// What a batch of high priority was waiting for on its stream has ended, so it need not wait for its own launch.
  void let_pass(const batch_state& batch);

  /// The batch that was published unfinished has turned out to be `work`. Sees to it that a launch can run it.
  void settle(const batch_state& batch, const workload& work);

  /// Queues the launch that a published batch is waiting for, if there is one.
  void wake_if_due();

  /// Tells it to leave once it has drained.
  void dismiss();

  /// The worker for graphs has been loaded.
  void allow_graphs() { shapes_.allow_graphs(); }

  /// The program has parked it, and what follows may be quite different.
  void forget_habits() { stay_policy_ = {}; }

  /// From now on each launch leaves once it has drained, and steps aside under steady load.
  void stop_lingering();

 private:
  /// How long a launch stays once it has drained. A batch that had to wait for the caller's stream is likely to be
  /// followed by more work there, so its launch is brief.
  enum class idle_policy { brief, until_idle };

  /// The launches from this one on, and a shape that can run only what they all can.
  struct launch_run {
    u32 first;
    launch_shape weakest;
  };

  void note_arrival(bool behind, launch_policy::clock::time_point now);
  bool choose_launch(const packed_batch& packed, const terms& asked, launch_policy::clock::time_point now);
  bool may_pass(const packed_batch& packed) const;
  bool suits_every_launch(const packed_batch& packed) const;
  void deal_if_short(packed_batch& packed) const;
  void keep_from_moving();
  void take_over(launch_shape shape);
  void relieve_now(launch_shape shape);
  void wake(launch_shape shape, idle_policy length, bool takes_over);

  u32 closed() const { return ring_.layout().host.report->closed.load(); }

  launcher& launcher_;
  tracer* trace_;
  channel ring_;
  launch_policy policy_;
  bool due_ = false;                            ///< the policy's newest launch is not yet queued
  idle_policy stay_ = idle_policy::until_idle;  ///< of that launch
  std::shared_ptr<stream_mark> behind_;         ///< what that launch waits for, or null
  u64 idle_ns_;
  bool adapts_;  ///< the user has set no `idle_timeout`
  stay_policy stay_policy_;
  bool deals_;

  shape_policy shapes_;
  launch_shape shape_;        ///< of the newest launch
  u64 reshaped_at_ = 0;       ///< batches before this one are for launches of an earlier shape
  u64 launched_at_ = 0;       ///< batches before this one are for earlier launches
  u64 unfinished_until_ = 0;  ///< after the newest batch that was published while it was being staged
  launch_run in_flight_;      ///< the launches that may have batches to run
  u32 first_relievable_;      ///< no launch after this one waits for a caller's stream, and none from it on holds one
  bool takes_over_ = false;   ///< the launch that is due is to relieve those before it
  /// A standby is a brief launch of the full shape, queued behind the newest in case that is outgrown.
  enum class standby { none, due, queued } standby_ = standby::none;
};

}  // namespace warploom::detail
