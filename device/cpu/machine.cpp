#include "machine.hpp"

#include <array>
#include <chrono>
#include <deque>
#include <random>
#include <thread>

#include <warploom/device/base/cpu_lane.hpp>
#include <warploom/device/layout/block_map.hpp>

#include "fiber.hpp"

namespace warploom::detail::cpu {
namespace {

// Each stack is cut a little shorter than the one before, so that their tops do not all fall in one cache set.
constexpr std::size_t stack_bytes = std::size_t{256 + 64} << 10;
constexpr std::size_t stack_stagger = 448;

}  // namespace

/// Runs one block at a time on the calling thread. Lanes switch only where they meet, yield or are pre-empted.
class multiprocessor {
 public:
  multiprocessor(machine& owner, u32 block_warps, std::size_t shared_bytes, u32 seed)
      : owner_{owner},
        shared_{shared_bytes},
        stacks_{block_warps * warp_size * stack_bytes},
        lanes_(block_warps * warp_size),
        warps_(block_warps),
        random_{seed} {
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
      lanes_[lane].attach(stacks_.data() + lane * stack_bytes, stack_bytes - lane % 128 * stack_stagger);
    }
  }

  ~multiprocessor() {
    allow_access(shared_.data(), shared_.size());
    for (std::size_t lane = 1; owner_.trapped() && lane <= lanes_.size(); ++lane) {
      allow_access(stacks_.data() + lane * stack_bytes - stack_bytes, stack_bytes);
    }
  }

  void run_block(const program& code, const grid& gpu, u32 block) {
    current.home = this;
    code_ = &code;
    grid_ = &gpu;
    current.block = block;
    current.shared = shared_.data();
    forbid_access(shared_.data() + arena_offset, shared_.size() - arena_offset);
    for (u32 lane = 0; lane < lanes_.size(); ++lane) {
      lanes_[lane].start([] { current.home->run_lane(); });
      ready_.push_back(lane);
    }
    // Another SM may have trapped by now.
    if (fiber& first = take_next(); &first != &thread_) thread_.switch_to(first);
  }

  const u64* meet(u32 kind, u64 value) {
    warp_state& warp = warps_[current.warp];
    std::array<u64, warp_size>& values = warp.values[warp.whole.meetings % 2];
    values[current.lane] = value;
    if (last_to_arrive(warp.whole, kind)) {
      ++warp.whole.meetings;
      if (kind == static_cast<u32>(meeting::unit_end)) busy_ &= ~bit(current.warp);
      wake(current.warp * warp_size);
    }
    suspend();
    return values.data();
  }

  const u64* meet_narrow(u32 kind, u64 value, u32 lanes, u32 unit) {
    warp_state& warp = warps_[current.warp];
    const u32 first = current.lane / lanes * lanes;
    meeting_point& point = warp.narrow.at(first);
    std::array<u64, warp_size>& values = warp.narrow_values[point.meetings % 2];
    values[current.lane] = value;
    if (last_to_arrive(point, kind, lanes, unit)) {
      ++point.meetings;
      wake(current.warp * warp_size + first, lanes);
    }
    suspend();
    return values.data() + first;
  }

  void barrier(meeting kind, u32 id, u32 warps) {
    constexpr u32 at_barrier = 0x100;
    if (last_to_arrive(warps_[current.warp].whole, at_barrier | static_cast<u32>(kind))) {
      barrier_state& point = barriers_.at(id);
      if (point.warps != 0 && (point.kind != kind || point.expected != warps)) diverge();
      point = {point.warps | bit(current.warp), warps, kind};
      if (count_bits(point.warps) == warps) {
        if (kind == meeting::unit_end) busy_ &= ~point.warps;
        for (; point.warps != 0; point.warps &= point.warps - 1) wake(lowest_bit(point.warps) * warp_size);
      }
    }
    suspend();
  }

  void note_leader(u32 leader) {
    warps_[current.warp].leader = leader;
    busy_ |= bit(current.warp);
    idle_yields_ = 0;
  }

  void yield() {
    // With nothing to run, leave the core to the other SMs and to the host, and after a while stop burning it.
    constexpr u64 yields_a_round = 32;
    constexpr u64 rounds_before_sleep = 256;
    if (++idle_yields_ % (busy_ != 0 ? 64 * yields_a_round : yields_a_round) == 0) {
      if (busy_ == 0 && idle_yields_ > rounds_before_sleep * yields_a_round) {
        std::this_thread::sleep_for(std::chrono::microseconds{20});
      } else {
        std::this_thread::yield();
      }
    }
    ready_.push_back(running_);
    suspend();
  }

  /// Most hold-ups last one turn of the other lanes. A few are long enough for a whole protocol to pass the lane by.
  void preempt() {
    constexpr u32 accesses_a_hold_up = 32;
    constexpr u32 hold_ups_a_long_one = 8;
    constexpr u32 most_turns = 400;
    if (random_() % accesses_a_hold_up != 0) return;
    for (auto turns = random_() % hold_ups_a_long_one == 0 ? 1 + random_() % most_turns : 1; turns != 0; --turns) {
      ready_.push_back(running_);
      suspend();
    }
  }

  [[noreturn]] void trap() {
    owner_.trap();
    lanes_[running_].exit_to(thread_);
    __builtin_unreachable();
  }

 private:
  struct meeting_point {
    u32 meetings = 0;
    u32 arrived = 0;
    u32 kind = 0;
  };
  // Twice, since a quick lane may reach the next meeting before a slow one reads.
  using lane_values = std::array<std::array<u64, warp_size>, 2>;
  struct warp_state {
    lane_values values;
    lane_values narrow_values;
    meeting_point whole;
    std::array<meeting_point, warp_size> narrow;  // by each narrow unit's first lane
    u32 leader = 0;
  };
  struct barrier_state {
    u32 warps = 0;  // a bit for each that has arrived
    u32 expected = 0;
    meeting kind{};
  };

  void run_lane() {
    code_->lane();
    fiber& self = lanes_[running_];
    self.exit_to(take_next());
  }

  bool last_to_arrive(meeting_point& point, u32 kind, u32 lanes = warp_size, std::optional<u32> narrow_unit = {}) {
    if (point.arrived != 0 && point.kind != kind) diverge(narrow_unit);
    point.kind = kind;
    if (++point.arrived == lanes) point.arrived = 0;
    return point.arrived == 0;
  }

  void diverge(std::optional<u32> narrow_unit = {}) {
    code_->on_divergence(*grid_, warps_[current.warp].leader, narrow_unit);
  }

  /// A warp usually goes straight on, which keeps its stacks in the cache. Its lanes run in a shaken order.
  void wake(u32 first, u32 lanes = warp_size) {
    const auto dice = static_cast<u32>(random_());
    const bool goes_on = dice / warp_size % 16 != 0;
    for (u32 lane = 0; lane < lanes; ++lane) {
      const u32 index = first + (lane ^ (dice & (lanes - 1)));
      goes_on ? ready_.push_front(index) : ready_.push_back(index);
    }
  }

  fiber& take_next() {
    if (ready_.empty() || owner_.trapped()) return thread_;
    running_ = ready_.front();
    ready_.pop_front();
    current.lane = running_ % warp_size;
    current.warp = running_ / warp_size;
    return lanes_[running_];
  }

  void suspend() {
    fiber& self = lanes_[running_];
    if (fiber& next = take_next(); &next != &self) self.switch_to(next);
  }

  machine& owner_;
  mapping shared_;
  mapping stacks_;
  fiber thread_;
  std::vector<fiber> lanes_;
  std::vector<warp_state> warps_;
  std::array<barrier_state, 16> barriers_{};
  std::deque<u32> ready_;
  std::minstd_rand random_;
  const program* code_ = nullptr;
  const grid* grid_ = nullptr;
  u32 running_ = 0;
  u32 busy_ = 0;  // a bit for each warp that is in a unit
  u64 idle_yields_ = 0;
};

machine::machine(u32 multiprocessors, u32 block_warps, std::size_t shared_bytes, u32 seed) {
  for (u32 index = 0; index < multiprocessors; ++index) {
    multiprocessors_.push_back(
        std::make_unique<multiprocessor>(*this, block_warps, shared_bytes, seed * 64 + index + 1));
  }
}

machine::~machine() { multiprocessors_.clear(); }

void machine::run(const program& code, const grid& gpu) {
  std::atomic<u32> next_block{0};
  std::vector<std::jthread> threads;
  threads.reserve(multiprocessors_.size());
  for (u32 index = 0; index < smaller<std::size_t>(multiprocessors_.size(), gpu.sizes.blocks); ++index) {
    threads.emplace_back([&, index] {
      for (u32 block = next_block++; block < gpu.sizes.blocks && !trapped(); block = next_block++) {
        multiprocessors_[index]->run_block(code, gpu, block);
      }
    });
  }
}

const u64* meet(meeting kind, u64 value) { return current.home->meet(static_cast<u32>(kind), value); }
const u64* meet_narrow(meeting kind, u64 value, u32 lanes, u32 unit) {
  return current.home->meet_narrow(static_cast<u32>(kind), value, lanes, unit);
}
void barrier(meeting kind, u32 id, u32 warps) { current.home->barrier(kind, id, warps); }
void note_leader(u32 leader) { current.home->note_leader(leader); }
void yield() { current.home->yield(); }
void trap() { current.home->trap(); }

void preempt() {
  if (current.home != nullptr) current.home->preempt();
}

u64 nanoseconds() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<u64>(std::chrono::duration_cast<std::chrono::nanoseconds>(now).count());
}

}  // namespace warploom::detail::cpu
