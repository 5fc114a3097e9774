// Atomics for portable tasks, on shared or global memory. Each that writes, but `atomic_store`, returns the value that
// was there before.
//
// They take 32- and 64-bit integers, and all but `atomic_or` take float and double too. Each is relaxed, unless its
// last argument is a `memory_order` of `std` or `cuda`. On the GPU each is the native instruction where there is one.
// (`cuda::atomic_ref` would compile to generic atomics on shared memory.)
#pragma once

#include <type_traits>

#include <warploom/device/base/word.hpp>

namespace warploom {
namespace detail {

template <class T>
concept atomic_operand = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class T>
using unsigned_like = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;

/// The spelling of integer type `T` that CUDA's overloads know.
template <class T>
using ordered_like = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<unsigned_like<T>>, unsigned_like<T>>;

/// `std::memory_order` or `cuda::memory_order`. Both have the values of GCC's built-ins.
struct any_order {
  int value = __ATOMIC_RELAXED;

  any_order() = default;
  template <class Order>
    requires std::is_enum_v<Order>
  WARPLOOM_FN constexpr any_order(Order order) : value{static_cast<int>(order)} {}

  WARPLOOM_FN bool acquires() const { return value != __ATOMIC_RELAXED && value != __ATOMIC_RELEASE; }
  WARPLOOM_FN bool releases() const { return value >= __ATOMIC_RELEASE; }

  /// The part that a load can have, and that a store can.
  int of_load() const { return value == __ATOMIC_SEQ_CST ? value : acquires() ? __ATOMIC_ACQUIRE : __ATOMIC_RELAXED; }
  int of_store() const { return value == __ATOMIC_SEQ_CST ? value : releases() ? __ATOMIC_RELEASE : __ATOMIC_RELAXED; }
};

/// Puts the fences of an order round a relaxed access on the GPU. Only one unit can see a word in shared memory, so
/// there they reach no further than the block.
class fenced {
 public:
  __device__ __forceinline__ fenced(const void* address, any_order order) : address_{address}, order_{order} {
    if (order.value == __ATOMIC_SEQ_CST) {
      __isShared(address) ? __threadfence_block() : __threadfence();
    } else if (order.releases()) {
      __isShared(address) ? release_fence<scope::block>() : release_fence<scope::device>();
    }
  }
  __device__ __forceinline__ ~fenced() {
    if (order_.acquires()) __isShared(address_) ? acquire_fence<scope::block>() : acquire_fence<scope::device>();
  }
  fenced(const fenced&) = delete;
  fenced& operator=(const fenced&) = delete;

 private:
  const void* address_;
  any_order order_;
};

}  // namespace detail

template <detail::atomic_operand T>
WARPLOOM_FN T atomic_load(const T* address, detail::any_order order = {}) {
#ifdef __CUDA_ARCH__
  const detail::fenced access{address, order};
  return *static_cast<const volatile T*>(address);
#else
  T value;
  __atomic_load(address, &value, order.of_load());
  return value;
#endif
}

template <detail::atomic_operand T>
WARPLOOM_FN void atomic_store(T* address, std::type_identity_t<T> value, detail::any_order order = {}) {
#ifdef __CUDA_ARCH__
  const detail::fenced access{address, order};
  *static_cast<volatile T*>(address) = value;
#else
  __atomic_store(address, &value, order.of_store());
#endif
}

template <detail::atomic_operand T>
WARPLOOM_FN T atomic_exchange(T* address, std::type_identity_t<T> value, detail::any_order order = {}) {
#ifdef __CUDA_ARCH__
  using bits = detail::unsigned_like<T>;
  const detail::fenced access{address, order};
  return detail::same_bits<T>(atomicExch(reinterpret_cast<bits*>(address), detail::same_bits<bits>(value)));
#else
  T old;
  __atomic_exchange(address, &value, &old, order.value);
  return old;
#endif
}

/// Stores `desired` if `*address` has the same bits as `expected`.
template <detail::atomic_operand T>
WARPLOOM_FN T atomic_cas(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> desired,
                         detail::any_order order = {}) {
#ifdef __CUDA_ARCH__
  using bits = detail::unsigned_like<T>;
  const detail::fenced access{address, order};
  return detail::same_bits<T>(
      atomicCAS(reinterpret_cast<bits*>(address), detail::same_bits<bits>(expected), detail::same_bits<bits>(desired)));
#else
  __atomic_compare_exchange(address, &expected, &desired, false, order.value, order.of_load());
  return expected;
#endif
}

namespace detail {

template <class T, class Update>
WARPLOOM_FN T atomic_update(T* address, any_order order, Update update) {
  for (T expected{};;) {
    const T seen = atomic_cas(address, expected, update(expected), order);
    if (same_bits<unsigned_like<T>>(seen) == same_bits<unsigned_like<T>>(expected)) return seen;
    expected = seen;
  }
}

}  // namespace detail

template <detail::atomic_operand T>
WARPLOOM_FN T atomic_add(T* address, std::type_identity_t<T> value, detail::any_order order = {}) {
#ifdef __CUDA_ARCH__
  using native = std::conditional_t<std::is_integral_v<T>, detail::unsigned_like<T>, T>;
  const detail::fenced access{address, order};
  return static_cast<T>(atomicAdd(reinterpret_cast<native*>(address), static_cast<native>(value)));
#else
  if constexpr (std::is_integral_v<T>) {
    return __atomic_fetch_add(address, value, order.value);
  } else {
    return detail::atomic_update(address, order, [=](T old) { return old + value; });
  }
#endif
}

template <detail::atomic_operand T>
WARPLOOM_FN T atomic_min(T* address, std::type_identity_t<T> value, detail::any_order order = {}) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_integral_v<T>) {
    const detail::fenced access{address, order};
    return atomicMin(reinterpret_cast<detail::ordered_like<T>*>(address), static_cast<detail::ordered_like<T>>(value));
  } else
#endif
    return detail::atomic_update(address, order, [=](T old) { return detail::smaller(old, value); });
}

template <detail::atomic_operand T>
WARPLOOM_FN T atomic_max(T* address, std::type_identity_t<T> value, detail::any_order order = {}) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_integral_v<T>) {
    const detail::fenced access{address, order};
    return atomicMax(reinterpret_cast<detail::ordered_like<T>*>(address), static_cast<detail::ordered_like<T>>(value));
  } else
#endif
    return detail::atomic_update(address, order, [=](T old) { return detail::larger(old, value); });
}

template <detail::atomic_operand T>
  requires std::is_integral_v<T>
WARPLOOM_FN T atomic_or(T* address, std::type_identity_t<T> value, detail::any_order order = {}) {
#ifdef __CUDA_ARCH__
  using native = detail::unsigned_like<T>;
  const detail::fenced access{address, order};
  return static_cast<T>(atomicOr(reinterpret_cast<native*>(address), static_cast<native>(value)));
#else
  return __atomic_fetch_or(address, value, order.value);
#endif
}

}  // namespace warploom
