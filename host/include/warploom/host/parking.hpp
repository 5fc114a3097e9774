// The host's parking policy: which launch each batch is stamped with, and when another launch is needed.
#pragma once

#include <chrono>

#include <warploom/device/base/config.hpp>

namespace warploom::detail {

/// Under steady load a launch steps aside after about this long, so that `cudaFree` and other kernels get their turn.
inline constexpr std::chrono::milliseconds lease{10};

/// How long one launch goes on taking new batches.
enum class lease_policy {
  one_batch,  ///< under a sanitizer or profiler, which knows only the allocations that were made before a launch
  one_lease,
  unlimited,
};

class launch_policy {
 public:
  using clock = std::chrono::steady_clock;

  /// What the host knows as it is about to publish a batch.
  struct situation {
    clock::time_point now;
    u32 closed;        ///< the newest launch that has begun to park
    bool stream_busy;  ///< the batch must wait for the caller's stream
    u64 sequence;
    u64 retired;  ///< all batches before this one have ended
  };

  launch_policy(u32 origin, lease_policy length) : current_{origin}, lease_policy_{length} {}

  /// The newest launch. Each batch is stamped with it.
  u32 current() const { return current_; }

  /// Whether the newest launch still takes batches.
  bool is_awake(u32 closed) const { return open_ && closed != current_; }

  /// Whether the newest launch has left unbidden.
  bool has_timed_out(u32 closed) const { return open_ && closed == current_; }

  /// Whether a launch may run a batch that was published after it was queued.
  bool shares_launches() const { return lease_policy_ != lease_policy::one_batch; }

  /// Whether the batch needs a launch of its own. If so, `current()` is now that launch.
  bool before_publishing(const situation& at) {
    return (!is_awake(at.closed) || at.stream_busy || lease_is_up(at)) && begin_launch(at.now);
  }

  /// The host's half of the parking handshake: `closed` was read after publishing and a full fence.
  /// Whether a launch is needed after all.
  bool after_publishing(clock::time_point now, u32 closed) { return closed == current_ && begin_launch(now); }

  /// The next batch needs another geometry, and so a launch of its own.
  void relaunch(clock::time_point now) { begin_launch(now); }

  /// The current launch is being told to leave, so the next batch needs another.
  void dismiss() { open_ = false; }

  void limit_lease() {
    if (lease_policy_ == lease_policy::unlimited) lease_policy_ = lease_policy::one_lease;
  }

 private:
  bool begin_launch(clock::time_point now) {
    ++current_;
    open_ = lease_policy_ != lease_policy::one_batch;
    expired_ = false;
    started_ = now;
    return true;
  }

  /// The next launch starts only when this one has drained. An overlapping batch, this one or any later, must not be
  /// put behind a long one that way, so the launch stays until those from before the lease ran out have ended.
  bool lease_is_up(const situation& at) {
    if (lease_policy_ != lease_policy::one_lease || at.now - started_ < lease) return false;
    if (!expired_) expired_at_ = at.sequence;
    expired_ = true;
    return at.retired >= expired_at_;
  }

  u32 current_;
  lease_policy lease_policy_;
  bool open_ = false;
  bool expired_ = false;
  u64 expired_at_ = 0;
  clock::time_point started_;
};

}  // namespace warploom::detail
