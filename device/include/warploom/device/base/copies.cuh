// Whole objects to and from global memory, a word at a time.
#pragma once

#include <cstring>
#include <type_traits>

#include <warploom/device/base/config.hpp>

namespace warploom::detail {

/// An object as integers of `Step` bytes, or of four if `Step` is more. Going through bytes instead would make the
/// compiler take every register apart and put it together again.
template <class T, std::size_t Step>
struct alignas(Step) as_words {
  using word = std::conditional_t<Step == 1, u8, std::conditional_t<Step == 2, u16, u32>>;
  word words[align_up(sizeof(T), Step) / sizeof(word)];
};

template <class T>
WARPLOOM_FN T object_from(const void* bytes) {
  union storage {  // T need not be default-constructible
    T value;
    WARPLOOM_FN storage() {}
    WARPLOOM_FN ~storage() {}  // NOLINT(performance-trivially-destructible): on the host, a lambda has a destructor
  } result;
  std::memcpy(static_cast<void*>(&result.value), bytes, sizeof(T));
  return result.value;
}

/// Reads an object that was published in global memory. The loads are ordinary ones, which an acquire fence makes
/// fresh. They are spelled out because an inlined task with `__restrict__` pointers can turn plain loads into
/// `ld.global.nc`. `from` is aligned to `Alignment`, and the object padded to it.
template <class T, std::size_t Alignment = alignof(T)>
WARPLOOM_FN T fetch(const void* from) {
  constexpr std::size_t step = smaller<std::size_t>(Alignment, 16);
  as_words<T, step> copy;
#ifdef __CUDA_ARCH__
#pragma unroll
  for (std::size_t at = 0; at < sizeof(T); at += step) {
    const std::byte* address = static_cast<const std::byte*>(from) + at;
    auto* w = copy.words + at / smaller<std::size_t>(step, 4);
    if constexpr (step == 16) {
      asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3])
                   : "l"(address)
                   : "memory");
    } else if constexpr (step == 8) {
      asm volatile("ld.global.v2.u32 {%0, %1}, [%2];" : "=r"(w[0]), "=r"(w[1]) : "l"(address) : "memory");
    } else if constexpr (step == 4) {
      asm volatile("ld.global.u32 %0, [%1];" : "=r"(w[0]) : "l"(address) : "memory");
    } else if constexpr (step == 2) {
      asm volatile("ld.global.u16 %0, [%1];" : "=h"(w[0]) : "l"(address) : "memory");
    } else {
      u16 wide;
      asm volatile("ld.global.u8 %0, [%1];" : "=h"(wide) : "l"(address) : "memory");
      w[0] = static_cast<u8>(wide);
    }
  }
#else
  std::memcpy(copy.words, from, sizeof(T));
#endif
  return object_from<T>(copy.words);
}

/// Fetches a task or a unit, and tells the compiler that any pointer in it is to global memory, as it assumes of a
/// kernel's parameters. Otherwise each load through one must wait for the stores to shared memory before it. Global
/// addresses are generic ones as they stand, so the conversion costs nothing and changes no word, pointer or not.
template <class T, std::size_t Alignment>
WARPLOOM_FN T fetch_arguments(const void* from) {
#ifdef __CUDA_ARCH__
  if constexpr (alignof(T) >= sizeof(void*)) {
    struct alignas(T) addresses {
      u64 words[sizeof(T) / sizeof(u64)];
    };
    const auto fetched = fetch<addresses, Alignment>(from);
    void* pointers[sizeof(T) / sizeof(u64)];
#pragma unroll
    for (std::size_t at = 0; at < sizeof(T) / sizeof(u64); ++at) {
      u64 word = fetched.words[at];
      asm("mov.b64 %0, %0;" : "+l"(word));  // nvcc 13.0 never finishes if it can see the halves of the word
      pointers[at] = __cvta_global_to_generic(word);
    }
    return object_from<T>(static_cast<const void*>(pointers));
  }
#endif
  return fetch<T, Alignment>(from);
}

/// Writes an object to memory that is aligned to `Alignment` and padded to it.
template <std::size_t Alignment, class T>
WARPLOOM_FN void put(void* to, const T& object) {
#ifdef __CUDA_ARCH__
  as_words<T, Alignment> copy{};
  std::memcpy(copy.words, static_cast<const void*>(&object), sizeof(T));
  *static_cast<as_words<T, Alignment>*>(to) = copy;
#else
  std::memcpy(to, &object, sizeof(T));
#endif
}

}  // namespace warploom::detail
