// The kernel of a `launch` that goes by pieces. It has no relay, scout or queue, so it starts as an ordinary kernel
// does.
#pragma once

#include <warploom/device/leader/block_binning.cuh>
#include <warploom/device/relay/lookout.cuh>

namespace warploom::detail {

/// Readies the block's state, apart from what its piece is. Scalar.
WARPLOOM_FN void start_piece_block(const piece_launch& job) {
  const bool cancelled = job.slot(job.sequence).cancelled.load() == cancel_mark(job.sequence);
  block_piece().start(piece_verdict::run, 0);
  if (cancelled) block_piece().close();
}

/// Fills in the block's piece of a batch that the host has binned. Collective, by one warp.
WARPLOOM_FN void begin_dealt_piece(const piece_launch& job) {
  const bool numbered = job.header.form == unit_form::indices;
  const dealt_unit first = unit_in_turn(job.table, block_index(), 0, lane_index());
  if (first.width != 0 && !numbered) {
    const std::byte* entry = job.header.units + first.entry * job.header.entry_bytes;
    prefetch(entry);
    prefetch(entry + job.header.entry_bytes - sizeof(u32));
  }
  if (lane_index() != 0) return;
  const crew_work work{job.header.units, job.sequence, 0, numbered ? work_kind::indices : work_kind::entries};
  block_piece().begin(job, job.table, work, block_index(), job.header.most.bytes);
}

/// Runs the piece that has been filled in. With `reports`, it is the block's last. Collective, by the block.
template <class Task>
WARPLOOM_FN void work_on_piece(const piece_launch& job, const Task& task, const auto& reports) {
  sync_block(job);
  run_piece<Task>(job, [&]() -> const Task& { return task; });
  on_first_lane([&] {
    show_no_unit(job);
    if (block_piece().let_go() && reports()) report_block(job, block_piece().take_finished());
  });
}

/// A block that bins has a piece for each stint, and one for each unit that needs it alone. Collective, by the block.
template <class Task>
WARPLOOM_FN void bin_and_work(const piece_launch& job, const Task& given) {
  block_stints& rest = own_bins().rest;
  if (is_first_thread()) rest = {.count = units_to_bin(job)};
  sync_block(job);
  if (!any_lane(has_more(job))) {
    if (is_first_thread()) report_block(job, 0);
    return;
  }
  const Task& task = with_agreed_count(job, given);
  for (;; sync_block(job)) {
    if (any_lane(rest.alone.empty())) {
      bin_stint(job, task);
    } else {
      sync_block(job);
      if (is_first_thread()) begin_lone_unit(job);
    }
    work_on_piece(job, task, [&] { return !has_more(job); });
    if (!any_lane(has_more(job))) return;
    // Until then, a group may be using the block's barrier.
    on_first_lane([] {
      while (block_piece().is_held()) nap(200);
    });
  }
}

/// With `Bins`, the host has not binned the units.
template <bool Bins, class Task>
WARPLOOM_FN void work_on_pieces(const piece_launch& job, const Task& task) {
  expect_block_code<Task>(job);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  // It may have started before the last kernel of the stream has ended. So may a second kernel.
  asm volatile("griddepcontrol.wait;" ::: "memory");
  if (Bins && !job.is_last) asm volatile("griddepcontrol.launch_dependents;");
#endif
  converge_warp();
  if (block_index() == job.table.pieces) {
    if (any_lane(warp_index() == 0)) keep_lookout(job);
    return;
  }
  if (lane_index() == 0) own_status().clear();
  // By the last warp, so that the first need not wait for its load.
  if (lane_index() == 0 && warp_index() == job.sizes.block_warps - 1) start_piece_block(job);
  if constexpr (Bins) {
    bin_and_work(job, task);
  } else {
    if (warp_index() == 0) begin_dealt_piece(job);
    work_on_piece(job, task, [] { return true; });
  }
}

/// `Blocks` of `Threads` fit an SM's registers.
template <class Task, bool Bins, u32 Threads, u32 Blocks>
__global__ void __launch_bounds__(Threads, Blocks)
    piece_worker(const __grid_constant__ piece_launch job, const __grid_constant__ Task task) {
  work_on_pieces<Bins>(job, task);
}

/// What each lane of the CPU back end runs.
template <class Task>
void cpu_piece_worker(const piece_launch& job, const std::byte* bytes) {
  if (warp_index() >= job.sizes.block_warps) return;
  const auto task = object_from<Task>(bytes);
  binned_on_device(job.header.form) ? work_on_pieces<true>(job, task) : work_on_pieces<false>(job, task);
}

}  // namespace warploom::detail
