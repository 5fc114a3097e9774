#include <iostream>
#include <vector>

#include <warploom/warploom.cuh>

void say(const char* what, unsigned long long value);

#ifdef __CUDACC_RDC__
__host__ __device__ unsigned weight_of(unsigned word);
#else
__host__ __device__ inline unsigned weight_of(unsigned word) { return word % 7; }
#endif

/// Adds up the weights of 0 to `words` - 1, each of which another thread has stored.
struct weigh {
  using unit = unsigned;
  static constexpr bool portable = true;
  static constexpr bool may_spill = true;
  unsigned long long* total;

  __host__ __device__ warploom::demand needs(unit words) const {
    return {.shared_bytes = warploom::bytes_for<unsigned>(words), .warps = warploom::auto_warps};
  }

  __host__ __device__ void operator()(warploom::group& g, unit words) const {
    const auto memory = g.shared<unsigned>(words);
    for (auto at = g.thread_rank(); at < words; at += g.num_threads()) memory[at] = weight_of(at);
    g.sync();
    unsigned sum = 0;
    for (auto at = g.thread_rank(); at < words; at += g.num_threads()) sum += memory[words - 1 - at];
    sum = g.warp().reduce(sum, cuda::std::plus<>{});
    if (g.warp().thread_rank() == 0) warploom::atomic_add(total, sum);
  }
};

struct fork_twice {
  using unit = unsigned;
  static constexpr bool portable = true;
  unsigned long long* total;
  unsigned depth;

  __host__ __device__ warploom::demand needs(unit) const { return {}; }

  __host__ __device__ void operator()(warploom::group&, unit, auto& next) const {
    depth != 0 ? next.spawn_n(fork_twice{total, depth - 1}, 2) : next.spawn(weigh{total}, 700);
  }
};

int main() try {
  using warploom::backend;
  warploom::runtime<weigh, fork_twice> rt({.backend = warploom::gpu_available() ? backend::cuda : backend::cpu});
  const auto run = [&](const char* what, auto start) {
    const auto total = rt.make_buffer<unsigned long long>(1);
    start(total.data()).wait();
    say(what, total.to_host()[0]);
  };
  std::vector<unsigned> sizes(600);
  for (unsigned at = 0; at < sizes.size(); ++at) sizes[at] = 7 * at;
  run("direct", [&](auto* total) { return rt.submit(weigh{total}, sizes); });
  run("launched", [&](auto* total) { return rt.launch(weigh{total}, rt.make_plan(weigh{}, sizes)); });
  run("spilled", [&](auto* total) { return rt.submit(weigh{total}, std::vector{7U, 70'000U, 14'000U}); });
  run("spawned", [&](auto* total) { return rt.submit_n(fork_twice{total, 5}, 1); });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
