// A right program, which each macro spoils in one way. wrong_tasks_test.py lists the error that each must give.
#include <cuda.h>

#include <vector>

#include <warploom/warploom.cuh>

struct task {
#if defined(HUGE_UNIT)
  struct unit {
    char bytes[129];
  };
#elif defined(OWNING_UNIT)
  using unit = std::vector<int>;
#elif defined(INDEXED_STRUCT) || defined(INDEXED_ON_DEVICE) || defined(INDEXED_CHILDREN)
  struct unit {};
#elif !defined(NO_UNIT)
  using unit = int;
#endif

#if defined(HUGE_TASK)
  char bytes[257];
#elif defined(OWNING_TASK)
  std::vector<int> values;
#elif defined(TENSOR_MAP)
  CUtensorMap map;
#elif defined(ODD_ALIGNMENT)
  static constexpr unsigned alignment = 96;
#elif defined(HUGE_ALIGNMENT)
  static constexpr unsigned alignment = 2048;
#elif defined(TOO_MANY_WARPS)
  static constexpr unsigned max_warps = 33;
#elif defined(ODD_THREADS)
  static constexpr unsigned threads = 3;
#elif defined(NARROW_SPAWNS) || defined(NARROW_SPAWNED_SINGLY)
  static constexpr unsigned threads = 4;
#elif defined(NARROW_SPILLS)
  static constexpr unsigned threads = 4;
  static constexpr bool may_spill = true;
#else
  static constexpr unsigned threads = 128;  // which is the task's own affair
#endif

#if defined(MUTABLE_NEEDS)
  __host__ __device__ warploom::demand needs(unit) { return {}; }
#elif !defined(NO_NEEDS)
  __host__ __device__ warploom::demand needs(const auto&) const { return {}; }
#endif

#if defined(MUTABLE_BODY)
  __device__ void operator()(warploom::group&, unit) {}
#elif defined(INDEXED_CHILDREN)
  __device__ void operator()(warploom::group&, unit, auto& next) const { next.spawn_n(*this, 2); }
#elif defined(SPAWNS_WITH_EDGES) || defined(NARROW_SPAWNS)
  __device__ void operator()(warploom::group&, unit, auto& next) const { next.spawn(*this, 2); }
#elif !defined(NO_BODY)
  __device__ void operator()(warploom::group&, const auto&) const {}
#endif
};

struct other_task : task {};

#if defined(NARROW_SPAWNED_SINGLY)
struct parent {
  using unit = int;
  __host__ __device__ warploom::demand needs(unit) const { return {}; }
  __device__ void operator()(warploom::group&, unit, auto& next) const { next.spawn(task{}, 0); }
};
#endif

void use_the_runtime() {
#if defined(NARROW_SPAWNED_SINGLY)
  warploom::runtime<task, parent> rt;
#else
  warploom::runtime<task> rt;
#endif
#if defined(NOT_LISTED)
  rt.submit(other_task{}, std::vector<task::unit>(1)).wait();
#elif defined(INDEXED_STRUCT)
  rt.submit_n(task{}, 1).wait();
#elif defined(INDEXED_ON_DEVICE)
  rt.launch(task{}, warploom::device_indices{1}).wait();
#elif defined(SPAWNS_WITH_EDGES)
  rt.make_plan(task{}, std::vector<task::unit>(2), std::vector<warploom::edge>{{0, 1}});
#elif !defined(NO_UNIT)
  const std::vector<task::unit> units(1);
  rt.submit(task{}, units).wait();
  rt.launch(task{}, rt.make_plan(task{}, units)).wait();
#endif
}
