// A task from two lambdas.
#pragma once

#include <warploom/device/task/group.cuh>

namespace warploom {
namespace detail {

template <class Body>
constexpr bool runs_on_host() {
#ifdef __CUDACC_EXTENDED_LAMBDA__
  return __nv_is_extended_host_device_lambda_closure_type(Body);
#else
  return false;
#endif
}

template <class Unit, class Needs, class Body>
struct lambda_task {
  using unit = Unit;
  static constexpr bool portable = runs_on_host<Body>();

  Needs demand_of;
  Body body;

  WARPLOOM_FN demand needs(const unit& each) const { return demand_of(each); }

  WARPLOOM_FN void operator()([[maybe_unused]] group& g, [[maybe_unused]] const unit& each) const {
    if constexpr (WARPLOOM_EITHER(true, portable)) body(g, each);
  }
};

}  // namespace detail

/// `needs` is a `__host__ __device__` lambda from a `Unit` to its `demand`. `body` takes a `group&` and a `Unit`, and
/// is `__device__`, or `__host__ __device__` to make the task portable. Both capture by value. nvcc needs
/// `--extended-lambda`.
template <class Unit, class Needs, class Body>
detail::lambda_task<Unit, Needs, Body> make_task(Needs needs, Body body) {
#ifdef __CUDACC_EXTENDED_LAMBDA__
  static_assert(!__nv_is_extended_device_lambda_closure_type(Needs), "warploom: needs must be __host__ __device__");
#endif
  return {needs, body};
}

}  // namespace warploom
