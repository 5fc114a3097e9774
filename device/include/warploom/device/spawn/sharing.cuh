// Moving a warp's work to the ready queue. That happens only when other blocks are hungry, its stack is full, or a
// high-priority batch needs the warp.
#pragma once

#include <warploom/device/batch/ready_queue.cuh>
#include <warploom/device/spawn/joins.cuh>

namespace warploom::detail {

/// What a stack must have free besides the new items: for the rest of what is claimed, and for a continuation.
inline constexpr u32 places_beside_a_spawn = 2;

/// Children go before their parent's siblings. Scalar, from within a unit.
WARPLOOM_FN void stack_siblings(const grid& gpu) {
  const range claimed = own_assignment().claimed();
  if (claimed.size() == 1) return;
  own_stack().push(gpu, item_of_own_work({claimed.begin + 1, claimed.end}));
  own_assignment().keep({claimed.begin, claimed.begin + 1});
}

/// Gives away the oldest items until the stack has `places` free. Returns false if the ready queue is full too. Scalar.
WARPLOOM_FN bool make_room_on_stack(const grid& gpu, u32 places) {
  spawn_stack& stack = own_stack();
  while (stack.size() + places > stack_depth) {
    if (!ready_queue_has_room(gpu)) return false;
    report_through_joins(gpu);
    write_ready(gpu, reserve_ready(gpu, 1), stack.at(gpu, 0));
    stack.forget_oldest(1);
  }
  return true;
}

/// Gives away the older half of the stack, or else most of what is claimed. The warp has reported. Collective.
WARPLOOM_FN void share_backlog(const grid& gpu) {
  const u32 lane = lane_index();
  const u32 stacked = own_stack().size();
  const range claimed = own_assignment().claimed();
  const u32 pieces = smaller(claimed.size(), warp_size);
  const auto cut = [&](u32 piece) { return claimed.begin + static_cast<u32>(u64{claimed.size()} * piece / pieces); };

  const u32 lanes = stacked != 0 ? low_bits(divide_up(stacked, 2U)) : low_bits(pieces) - 1;
  item ready{};
  if (has_bit(lanes, lane)) {
    ready = stacked != 0 ? own_stack().at(gpu, lane) : item_of_own_work({cut(lane), cut(lane + 1)});
  }
  share_items(gpu, lanes, ready);
  on_first_lane([&] {
    if (stacked != 0) {
      own_stack().forget_oldest(count_bits(lanes));
    } else {
      own_assignment().keep({claimed.begin, cut(1)});
    }
  });
}

/// Gives away all of this warp's work, which is spawned. The warp has reported. Scalar.
WARPLOOM_FN void give_all_away(const grid& gpu) {
  spawn_stack& stack = own_stack();
  stack.push(gpu, item_of_own_work(own_assignment().claimed()));
  own_assignment().keep({});
  own_assignment().let_go_of_node();  // a last unit's node goes with the item
  for (u32 at = reserve_ready(gpu, stack.size()); stack.size() != 0; ++at) write_ready(gpu, at, stack.pop(gpu));
}

}  // namespace warploom::detail
