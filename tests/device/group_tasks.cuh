// Tasks that check a group's collectives, its memory's alignment, its warps and its sort, each against a serial loop.
#pragma once

#include "device/tasks.cuh"
#include "support/every_path.cuh"

namespace warploom::test {

/// Makes every collective twice, with no sync between any two.
struct use_group {
  using unit = u32;
  static constexpr bool portable = true;
  widths warps;
  findings* found;

  __host__ __device__ demand needs(unit id) const { return {.warps = warps.of(id)}; }

  __host__ __device__ void operator()(group& g, unit id) const {
    const bool first = check(g, id * 2048);
    found->note(g, check(g, id * 2048 + 1024) && first);
  }

  /// It takes the group by value, as code for cooperative groups does.
  __host__ __device__ static bool check(group g, u32 seed) {
    const auto number_of = [=](u32 rank) { return static_cast<int>(scramble(seed + rank) % 2000) - 1000; };
    const auto step_of = [=](u32 rank) { return affine{scramble(seed + rank) | 1, rank}; };
    const auto in_turn = [](affine before, affine after) { return before.then(after); };
    const auto same = [](affine one, affine other) { return one.times == other.times && one.plus == other.plus; };
    constexpr cuda::std::plus<> plus;
    const u32 own = g.thread_rank();
    const u32 chosen = scramble(seed) % g.size();

    int total = 0;
    int least = number_of(0);
    int sum_before = 0;
    int greatest_so_far = number_of(0);
    affine steps_before;
    for (u32 rank = 0; rank < g.size(); ++rank) {
      if (rank == own) sum_before = total;
      total += number_of(rank);
      least = detail::smaller(least, number_of(rank));
      if (rank <= own) greatest_so_far = detail::larger(greatest_so_far, number_of(rank));
      if (rank < own) steps_before = steps_before.then(step_of(rank));
    }

    const int number = number_of(own);
    bool right = g.reduce(number, plus) == total;
    right &= g.reduce(number, cuda::minimum<>{}) == least;
    right &= g.reduce(static_cast<float>(number), plus) == static_cast<float>(total);
    right &= g.reduce(static_cast<double>(number), plus) == total;
    right &= g.exclusive_scan(number, plus) == sum_before;
    right &= g.inclusive_scan(number, cuda::maximum<>{}) == greatest_so_far;
    right &= same(g.exclusive_scan(step_of(own), in_turn), steps_before);
    right &= same(g.inclusive_scan(step_of(own), in_turn), steps_before.then(step_of(own)));
    right &= g.broadcast(number, chosen) == number_of(chosen);
    right &=
        g.broadcast(odd_bytes{{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, static_cast<unsigned char>(own)}}, chosen).bytes[10] ==
        chosen % 256;
    right &= g.any(own == chosen);
    right &= !g.any(false);
    right &= g.all(true);
    right &= !g.all(own != chosen);
    right &= g.warp().match_any(u64{own % 2} << 32 | own / 16) == (0x5555U << own % 2) << own % 32 / 16 * 16;
    return right && g.warp().meta_group_rank() * warp::size() + g.warp().thread_rank() == own;
  }
};

/// Checks that a width which is a multiple of four has whole warpgroups, in order.
struct stand_in_warpgroups {
  using unit = u32;
  static constexpr bool portable = true;
  widths warps;
  findings* found;

  /// Odd widths get the most memory, and so are placed first.
  __host__ __device__ demand needs(unit id) const {
    return {.shared_bytes = warps.of(id) % 2 * 30'000, .warps = warps.of(id)};
  }

  __host__ __device__ void operator()(group& g, unit) const {
    const u32 warp = detail::thread_index() / 32;
    const u32 first_of_four = g.broadcast(warp, (g.num_warps() - 1) / 4 * 128);
    const bool in_last_four = g.warp_rank() / 4 == (g.num_warps() - 1) / 4;
    const bool aligned = warp % 4 == g.warp_rank() % 4 && (!in_last_four || warp / 4 == first_of_four / 4);
    found->note(g, g.num_warps() % 4 != 0 || aligned);
  }
};

/// Each unit spawns one child, whose width is seldom its own.
struct spawn_in_warpgroups : stand_in_warpgroups {
  __host__ __device__ void operator()(group&, unit id, auto& next) const {
    next.spawn(stand_in_warpgroups{warps, found}, ~id);
  }
};

/// Fills all that it has declared, behind a piece that must be aligned.
template <unsigned Alignment>
struct take_aligned {
  struct alignas(Alignment) tile {
    u32 words[Alignment / 4];
  };
  using unit = u32;
  static constexpr bool portable = true;
  static constexpr bool may_spill = true;
  widths warps;
  u32 more_bytes;
  findings* found;

  __host__ __device__ u32 count(unit id) const { return scramble(~id) % 300 + more_bytes / 4; }
  __host__ __device__ demand needs(unit id) const {
    return {.shared_bytes = bytes_for<char, tile, u32>(1, 1, count(id)), .warps = warps.of(id)};
  }

  __host__ __device__ void operator()(group& g, unit id) const {
    const char* start = g.shared<char>(1).data();
    const tile* aligned = group{g}.shared<tile>(1).data();
    const auto rest = g.shared<u32>(count(id));
    bool right = reinterpret_cast<std::uintptr_t>(start) % Alignment == 0;
    right &= reinterpret_cast<const char*>(aligned) == start + Alignment && rest.data() == aligned[1].words;
    for (u32 at = g.thread_rank(); at < rest.size(); at += g.size()) rest[at] = id + at;
    g.sync();
    for (u32 at = g.size() - 1 - g.thread_rank(); at < rest.size(); at += g.size()) right &= rest[at] == id + at;
    found->note(g, right);
  }
};

struct take_swizzle_tile : take_aligned<1024> {
  static constexpr unsigned alignment = 1024;
};

struct segment {
  u32 first, count, warps;
};

/// Sorts each segment in place, with its values if there are any.
template <class Key, class Value>
struct sort_in_place {
  using unit = segment;
  static constexpr bool portable = true;
  Key* keys;
  Value* values;

  __host__ __device__ demand needs(unit part) const {
    return {.shared_bytes = group_sort<Key, Value>::bytes(part.count), .warps = part.warps};
  }

  __host__ __device__ void operator()(group& g, unit part) const {
    Key* own = keys + part.first;
    if constexpr (std::is_void_v<Value>) {
      const group_sort sorted{g, own, part.count};
      for (u32 at = g.thread_rank(); at < part.count; at += g.size()) own[at] = sorted.key(at);
    } else {
      const group_sort sorted{g, own, values + part.first, part.count};
      for (u32 at = g.thread_rank(); at < part.count; at += g.size()) {
        own[at] = sorted.key(at);
        values[part.first + at] = sorted.value(at);
      }
    }
  }
};

/// Each unit writes its part with plain stores, and the last to end adds them all up.
struct sum_by_the_last {
  using unit = u32;
  static constexpr bool portable = true;
  u32* parts;
  u32* ended;
  u32* sum;
  u32 units;

  __host__ __device__ demand needs(unit) const { return {}; }

  __host__ __device__ void operator()(group& g, unit id) const {
    if (g.thread_rank() != 0) return;
    parts[id] += id + 1;
    if (atomic_add(ended, 1, std::memory_order_acq_rel) != units - 1) return;
    u32 all = 0;
    for (u32 at = 0; at < units; ++at) all += parts[at];
    atomic_store(sum, atomic_load(sum, std::memory_order_acquire) + all, std::memory_order_release);
    atomic_exchange(ended, 0, std::memory_order_seq_cst);
  }
};

}  // namespace warploom::test
