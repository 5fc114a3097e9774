// Tasks whose compiled workers worker_code_test.py reads. It finds lines by the comments at their ends.
#include <warploom/warploom.cuh>

struct empty {
  using unit = unsigned;

  __host__ __device__ warploom::demand needs(unit) const { return {}; }
  __device__ void operator()(warploom::group&, unit) const {}
};

template <bool MaySpill>
struct reverses {
  using unit = unsigned;
  static constexpr bool may_spill = MaySpill;
  const float* input;
  float* output;

  __host__ __device__ warploom::demand needs(unit count) const { return {.shared_bytes = count * sizeof(float)}; }
  __device__ void operator()(warploom::group& g, unit count) const { reverse(g, count, input, output); }

  __device__ static void reverse(warploom::group& g, unit count, const float* __restrict__ from,
                                 float* __restrict__ to) {
    const auto row = g.shared<float>(count);
    for (unsigned i = g.thread_rank(); i < count; i += g.num_threads()) {
      const float value = from[i] + __ldg(from);  // reads the input
      row[i] = value;                             // writes the slab
    }
    g.sync();
    for (unsigned i = g.thread_rank(); i < count; i += g.num_threads()) {
      const float value = row[count - 1 - i];  // reads the slab
      to[i] = value;                           // writes the output
    }
  }
};

/// Keeps `Registers` values alive through a loop.
template <unsigned Registers, unsigned Warps>
struct heavy {
  using unit = unsigned;
  static constexpr unsigned max_warps = Warps;
  float* values;

  __host__ __device__ warploom::demand needs(unit) const { return {}; }
  __device__ void operator()(warploom::group& g, unit steps) const {
    float* const mine = values + g.thread_rank() * Registers;
    float state[Registers];
#pragma unroll
    for (unsigned i = 0; i < Registers; ++i) state[i] = mine[i];
#pragma unroll 1
    for (unsigned step = 0; step < steps; ++step) {
#pragma unroll
      for (unsigned i = 0; i < Registers; ++i) state[i] = state[i] * state[(i + 1) % Registers] + 1;
    }
#pragma unroll
    for (unsigned i = 0; i < Registers; ++i) mine[i] = state[i];
  }
};

struct fits : reverses<false> {};

/// It spawns as well. Beside a task that does not, its worker takes part in every protocol.
struct may_not_fit : reverses<true> {
  __device__ void operator()(warploom::group& g, unit count, auto& next) const {
    reverse(g, count, input, output);
    next.spawn_n(*this, count / 2, *this, 0);
  }
};

struct only_spawns : empty {
  __device__ void operator()(warploom::group&, unit count, auto& next) const { next.spawn_n(*this, count / 2); }
};

struct heavy_in_32_warps : heavy<80, 32> {};
struct heavy_in_16_warps : heavy<80, 16> {};
struct heavy_in_8_warps : heavy<128, 8> {};

void instantiate_the_workers() {
  warploom::runtime<empty>{}.park();
  warploom::runtime<fits>{}.park();
  warploom::runtime<may_not_fit, empty>{}.make_plan(empty{}, {}, {});
  warploom::runtime<only_spawns>{}.park();
  warploom::runtime<heavy_in_32_warps>{}.park();
  warploom::runtime<heavy_in_16_warps>{}.park();
  warploom::runtime<heavy_in_8_warps>{}.park();
}
