#include "platform/cuda_memory.hpp"

#include "support/waiting.hpp"

namespace warploom::detail {
namespace {

/// A pool grows and shrinks in steps of this size, each of which takes milliseconds.
constexpr std::size_t pool_step = 32 << 20;

/// It gives memory back only when it is trimmed.
cudaError_t create_pool(cudaMemPool_t& pool, cudaMemLocation location) {
  cudaMemPoolProps where{};
  where.allocType = cudaMemAllocationTypePinned;
  where.location = location;
  const cudaError_t status = cudaMemPoolCreate(&pool, &where);
  u64 threshold = ~u64{0};
  return status != cudaSuccess ? status : cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold);
}

}  // namespace

cuda_memory::cuda_memory(const cuda_context& context, int device, std::size_t device_bytes, bool pool_mapped)
    : context_{context}, device_bytes_{device_bytes}, stream_{make_stream(context)} {
  const call_scope scope{context_};
  cudaMemPool_t on_device = nullptr;
  check(create_pool(on_device, {cudaMemLocationTypeDevice, device}), "creating a memory pool");
  pools_ = {on_device, pool_mapped ? try_host_pool(device) : nullptr};
}

/// Some drivers lack them, and a container may be barred from the NUMA node. Only an allocation shows both.
cudaMemPool_t cuda_memory::try_host_pool(int device) {
  int node = 0;
  ignore(cudaDeviceGetAttribute(&node, cudaDevAttrHostNumaId, device));
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, device}, cudaMemAccessFlagsProtReadWrite};
  cudaMemPool_t pool = nullptr;
  void* trial = nullptr;
  cudaError_t status = create_pool(pool, {cudaMemLocationTypeHostNuma, larger(node, 0)});
  if (status == cudaSuccess) status = cudaMemPoolSetAccess(pool, &access, 1);
  if (status == cudaSuccess) status = cudaMallocFromPoolAsync(&trial, 1, pool, stream_.get());
  if (status == cudaSuccess) status = cudaFreeAsync(trial, stream_.get());
  if (status == cudaSuccess) return pool;
  ignore(status);
  if (pool != nullptr) ignore(cudaMemPoolDestroy(pool));
  return nullptr;
}

/// Pools outlive a reset, and giving their memory back then takes a new context. `call` gets a stream of either.
template <class Call>
void cuda_memory::in_any_context(Call call) noexcept {
  if (const call_scope scope{std::nothrow, context_}) {
    call(stream_.get());
  } else if (const call_scope anew{call_scope::after_reset{}, context_}) {
    call(cudaStreamPerThread);
  }
}

cuda_memory::~cuda_memory() {
  return_memory();
  in_any_context([&](cudaStream_t) {
    for (const cudaMemPool_t pool : pools_) {
      if (pool != nullptr) ignore(cudaMemPoolDestroy(pool));
    }
  });
}

std::byte* cuda_memory::allocate(memory_kind kind, std::size_t bytes) {
  const call_scope scope{context_};
  const bool mapped = kind == memory_kind::mapped;
  void* memory = nullptr;
  cudaError_t status = cudaErrorMemoryAllocation;
  if (pool_of(kind) == nullptr) {
    status = cudaHostAlloc(&memory, bytes, cudaHostAllocMapped);
  } else if (mapped || bytes <= device_bytes_) {
    status = cudaMallocFromPoolAsync(&memory, bytes, pool_of(kind), stream_.get());
  }
  if (status == cudaErrorMemoryAllocation) {
    ignore(status);
    trim(kind, stream_.get());  // the pool keeps what it had got before it ran out
    throw error{text("out of ", mapped ? "pinned" : "device", " memory: could not allocate ", bytes, " bytes")};
  }
  check(status, "allocating memory");
  check(cudaStreamSynchronize(stream_.get()), "allocating memory");
  std::size_t unused = unused_of(kind);
  while (!unused_of(kind).compare_exchange_weak(unused, unused - smaller(unused, bytes))) continue;
  return static_cast<std::byte*>(memory);
}

void cuda_memory::release(memory_kind kind, std::byte* memory, std::size_t bytes) noexcept {
  if (pool_of(kind) == nullptr) {
    if (const call_scope scope{std::nothrow, context_}) ignore(cudaFreeHost(memory));
    return;
  }
  in_any_context([&](cudaStream_t stream) {
    ignore(cudaFreeAsync(memory, stream));
    if (unused_of(kind).fetch_add(bytes) + bytes > pool_step) trim(kind, stream);
  });
}

bool cuda_memory::owes_memory() const noexcept { return unused_[0] > pool_step || unused_[1] > pool_step; }

void cuda_memory::return_memory() noexcept {
  in_any_context([&](cudaStream_t stream) {
    trim(memory_kind::device, stream);
    trim(memory_kind::mapped, stream);
  });
}

/// After the first launch of any kernel, all streams wait for those that were running, and so this gives up.
void cuda_memory::trim(memory_kind kind, cudaStream_t stream) noexcept {
  const auto has_drained = [&] { return cudaStreamQuery(stream) != cudaErrorNotReady; };
  if (pool_of(kind) == nullptr || !wait_until(has_drained, std::chrono::milliseconds{10})) return;
  ignore(cudaStreamSynchronize(stream));  // a pool keeps what the host has not seen freed
  unused_of(kind) = 0;
  ignore(cudaMemPoolTrimTo(pool_of(kind), 0));
}

}  // namespace warploom::detail
