#include "platform/waitable_memory.hpp"

#include "platform/cuda_calls.hpp"

namespace warploom::detail {

struct waitable_memory::driver_calls {
  decltype(&cuMemGetAllocationGranularity) granularity =
      look_up<decltype(granularity)>("cuMemGetAllocationGranularity");
  decltype(&cuMemAddressReserve) reserve = look_up<decltype(reserve)>("cuMemAddressReserve");
  decltype(&cuMemCreate) create = look_up<decltype(create)>("cuMemCreate");
  decltype(&cuMemMap) map = look_up<decltype(map)>("cuMemMap");
  decltype(&cuMemRelease) release = look_up<decltype(release)>("cuMemRelease");
  decltype(&cuMemSetAccess) set_access = look_up<decltype(set_access)>("cuMemSetAccess");
  decltype(&cuMemUnmap) unmap = look_up<decltype(unmap)>("cuMemUnmap");
  decltype(&cuMemAddressFree) free_address = look_up<decltype(free_address)>("cuMemAddressFree");
  CUresult (*wait_for_value)(CUstream, CUdeviceptr, cuuint32_t,
                             unsigned) = look_up<decltype(wait_for_value)>("cuStreamWaitValue32");
};

waitable_memory::waitable_memory(const cuda_context& context, int device, std::size_t least_bytes)
    : context_{context}, driver_{std::make_unique<driver_calls>()} {
  const call_scope scope{context_};
  const CUmemLocation location{CU_MEM_LOCATION_TYPE_DEVICE, device};
  const CUmemAllocationProp where{.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = location};
  const CUmemAccessDesc access{location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  check_driver(driver_->granularity(&bytes_, &where, CU_MEM_ALLOC_GRANULARITY_MINIMUM), "mapping device memory");
  bytes_ = align_up(least_bytes, bytes_);
  check_driver(driver_->reserve(&address_, bytes_, 0, 0, 0), "mapping device memory");
  CUmemGenericAllocationHandle memory{};
  CUresult status = driver_->create(&memory, bytes_, &where, 0);
  if (status == CUDA_SUCCESS) {
    status = driver_->map(address_, bytes_, 0, memory, 0);
    mapped_ = status == CUDA_SUCCESS;
    driver_->release(memory);  // the mapping keeps it
  }
  if (mapped_) status = driver_->set_access(address_, bytes_, &access, 1);
  if (status != CUDA_SUCCESS) release();
  check_driver(status, "mapping device memory");
}

waitable_memory::~waitable_memory() { release(); }

/// Like a pool, it outlives a reset. After a fault these calls fail, and nothing is to be done about it.
void waitable_memory::release() noexcept {
  const call_scope scope{std::nothrow, context_};
  const call_scope anew{call_scope::after_reset{}, context_};
  if (!scope && !anew) return;
  if (mapped_) driver_->unmap(address_, bytes_);
  driver_->free_address(address_, bytes_);
}

void waitable_memory::hold(stream_handle stream, const void* word, u32 value) const {
  const call_scope scope{context_, context_.home_of(stream)};
  check_driver(driver_->wait_for_value(stream, reinterpret_cast<CUdeviceptr>(word), value, CU_STREAM_WAIT_VALUE_GEQ),
               "making the stream wait for the batch");
}

}  // namespace warploom::detail
