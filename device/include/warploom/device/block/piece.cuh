// The piece of a dealt batch that a block is running. All scalar.
//
// One warp fills it in, and all the block's warps then meet at a barrier.
#pragma once

#include <warploom/device/base/primitives.cuh>
#include <warploom/device/block/crew.cuh>
#include <warploom/device/policy/pieces.hpp>

namespace warploom::detail {

enum class piece_verdict : u8 {
  run,
  drop,   ///< its batch is cancelled
  defer,  ///< the block is to serve high priority first, and then come back to it
};

class piece {
 public:
  WARPLOOM_FN const piece_table& table() const { return table_; }
  WARPLOOM_FN const crew_work& job() const { return job_; }
  WARPLOOM_FN u32 index() const { return index_; }
  WARPLOOM_FN u32 index_bytes() const { return index_bytes_; }  ///< the need of each of `work_kind::indices`
  WARPLOOM_FN piece_verdict verdict() const { return verdict_; }
  WARPLOOM_FN u32 depth() const { return depth_; }  ///< the batches before it that it has waited for

  // Before the barrier.

  WARPLOOM_FN void begin(const grid& gpu, const piece_table& table, crew_work job, u32 index, u32 index_bytes) {
    table_ = table;
    job_ = job;
    index_ = index;
    index_bytes_ = index_bytes;
    claims_.store(0);
    holds_.store(gpu.sizes.block_warps);
  }

  /// A block may `begin` several pieces and report them together.
  WARPLOOM_FN void start(piece_verdict verdict, u32 depth) {
    verdict_ = verdict;
    depth_ = static_cast<u8>(depth);
    closed_ = false;
    started_at_ = static_cast<u32>(nanoseconds());
    checked_at_.store(started_at_);
    finished_.store(0);
  }

  // While it runs.

  WARPLOOM_FN dealt_unit claim() { return unit_of_claim(table_, index_, claims_.count_up()); }
  WARPLOOM_FN void count_unit() { finished_.count_up(); }
  WARPLOOM_FN u32 take_finished() { return finished_.exchange(0); }

  /// No more of its units start.
  WARPLOOM_FN void close() { closed_ = true; }
  WARPLOOM_FN bool closed() const { return closed_; }

  WARPLOOM_FN u32 started_at() const { return started_at_; }
  WARPLOOM_FN u32 checked_at() const { return checked_at_.load(); }
  WARPLOOM_FN void note_check(u32 now) { checked_at_.store(now); }

  WARPLOOM_FN bool is_held() const { return holds_.load() != 0; }

  /// Keeps the piece from ending, as each of its warps does, unless it has ended.
  WARPLOOM_FN bool try_to_hold() {
    const u32 holds = holds_.load();
    return holds != 0 && holds_.compare_exchange(holds, holds + 1) == holds;
  }

  /// Returns whether this was the last hold. That warp sees all that the piece's units wrote.
  WARPLOOM_FN bool let_go() {
    release_fence<scope::block>();
    if (holds_.count_down() != 1) return false;  // publishes [piece end], reads [piece end]
    acquire_fence<scope::block>();               // acquires [piece end]
    return true;
  }

 private:
  piece_table table_;
  crew_work job_;
  u32 index_;
  u32 index_bytes_;
  piece_verdict verdict_;
  u8 depth_;
  volatile bool closed_;
  u32 started_at_;              // the low half of the clock
  block_word<u32> checked_at_;  // the same
  block_word<u32> claims_;
  block_word<u32> finished_;
  block_word<u32> holds_;
};

WARPLOOM_FN piece& block_piece() { return block_map::piece::as<piece>(shared_base()); }

}  // namespace warploom::detail
