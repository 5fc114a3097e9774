#include <cstring>

#include <warploom/device/layout/block_map.hpp>
#include <warploom/host/platform.hpp>

#include "platform/cuda_calls.hpp"
#include "platform/geometry.hpp"
#include "support/environment.hpp"
#include "support/waiting.hpp"

namespace warploom {
namespace detail {
namespace {

constexpr int least_major_version = 8;
constexpr std::size_t zeros_bytes = 1 << 20;

cudaDeviceProp examine_device(int device) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  ignore(status);
  if (status != cudaSuccess) throw error{text("no usable GPU or NVIDIA driver: ", describe_status(status))};
  if (device < 0 || device >= count) throw error{text("there is no GPU ", device, ": this machine has ", count)};
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "querying the GPU");
  if (properties.major < least_major_version) {
    throw error{
        text(properties.name, " is sm_", properties.major, properties.minor, ", and Warploom needs sm_80 or later")};
  }
  return properties;
}

/// Profilers and sanitizers serialise launches just as the variable does.
bool launches_block() {
  return switched_on("CUDA_LAUNCH_BLOCKING") || switched_on("NV_SANITIZER_INJECTION_PORT_BASE") ||
         switched_on("NV_COMPUTE_PROFILER_PERFWORKS_DIR");
}

cudaFuncAttributes load_kernel(const void* kernel) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "loading the worker kernel");
  return attributes;
}

class cuda_platform final : public platform {
 public:
  cuda_platform(const kernel& code, int device)
      : kernel_{code.on_gpu}, dense_kernel_{code.dense_on_gpu}, device_{device} {
    const cudaDeviceProp properties = examine_device(device);
    const call_scope scope{device_};
    const cudaFuncAttributes attributes = load_kernel(kernel_);
    if (attributes.sharedSizeBytes != 0) {
      throw error{text("a task declares ", attributes.sharedSizeBytes,
                       " bytes of static __shared__ memory, which all units of an SM would share; use group::shared")};
    }
    const auto shared_bytes = static_cast<u32>(properties.sharedMemPerBlockOptin);
    for (const void* each : {kernel_, dense_kernel_}) {
      if (each == nullptr) continue;
      load_kernel(each);  // now, since a first launch would wait for the other to park
      check(cudaFuncSetAttribute(each, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(shared_bytes)),
            "reserving shared memory");
    }
    facts_ = {.name = properties.name,
              .sm_count = static_cast<u32>(properties.multiProcessorCount),
              .shared_bytes = shared_bytes,
              .registers = static_cast<u32>(attributes.numRegs),
              .local_bytes = static_cast<u32>(attributes.localSizeBytes),
              .slice_ns = 8000,
              .launches_block = launches_block(),
              .sm_shared_bytes = static_cast<u32>(properties.sharedMemPerMultiprocessor),
              .sm_warps = static_cast<u32>(properties.maxThreadsPerMultiProcessor) / warp_size};
    for (const void* gauge : code.gauges)
      facts_.light.push_back(gauge != nullptr && load_kernel(gauge).localSizeBytes == 0);
    facts_ = as_environment_asks(std::move(facts_));
    total_memory_ = properties.totalGlobalMem;
    resident_ = make_stream();
    transfers_ = make_stream();
    ordering_ = make_event();

    // Stream-ordered allocation, because cudaFree would wait for the resident kernel.
    cudaMemPoolProps where{};
    where.allocType = cudaMemAllocationTypePinned;
    where.location = {cudaMemLocationTypeDevice, device};
    cudaMemPool_t pool = nullptr;
    check(cudaMemPoolCreate(&pool, &where), "creating a memory pool");
    pool_.reset(pool);
    zeros_.reset(allocate(memory_kind::mapped, zeros_bytes));
    std::memset(zeros_.get(), 0, zeros_bytes);
  }

  const device_facts& facts() const override { return facts_; }

  std::byte* allocate(memory_kind kind, std::size_t bytes) override {
    const call_scope scope{device_};
    const bool mapped = kind == memory_kind::mapped;
    void* memory = nullptr;
    const cudaError_t status = mapped ? cudaHostAlloc(&memory, bytes, cudaHostAllocMapped)
                               : bytes > total_memory_
                                   ? cudaErrorMemoryAllocation
                                   : cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), transfers_.get());
    if (status == cudaErrorMemoryAllocation) {
      ignore(status);
      throw error{text("out of ", mapped ? "pinned" : "device", " memory: could not allocate ", bytes, " bytes")};
    }
    check(status, "allocating memory");
    if (!mapped) check(cudaStreamSynchronize(transfers_.get()), "allocating memory");
    return static_cast<std::byte*>(memory);
  }

  void release(memory_kind kind, std::byte* memory) noexcept override {
    const call_scope scope{device_};
    ignore(kind == memory_kind::mapped ? cudaFreeHost(memory) : cudaFreeAsync(memory, transfers_.get()));
  }

  /// cudaMemset is a kernel, and would wait for a running batch to end. The copy engine does not, but it is slower.
  void zero(void* device, std::size_t bytes) override {
    const call_scope scope{device_};
    constexpr std::size_t bytes_a_microsecond = 32 << 10;  // of copying, roughly
    const auto patience = std::chrono::microseconds{smaller<std::size_t>(bytes / bytes_a_microsecond, 2000)};
    const auto parked = [&] { return cudaStreamQuery(resident_.get()) == cudaSuccess; };
    if (bytes > zeros_bytes && wait_until(parked, [] { return false; }, patience)) {
      check(cudaMemsetAsync(device, 0, bytes, transfers_.get()), "zeroing memory");
    } else {
      for (std::size_t at = 0; at < bytes; at += zeros_bytes) {
        check(cudaMemcpyAsync(static_cast<std::byte*>(device) + at, zeros_.get(), smaller(bytes - at, zeros_bytes),
                              cudaMemcpyHostToDevice, transfers_.get()),
              "zeroing memory");
      }
    }
    check(cudaStreamSynchronize(transfers_.get()), "zeroing memory");
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    const call_scope scope{device_};
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, transfers_.get()), "copying memory");
    check(cudaStreamSynchronize(transfers_.get()), "copying memory");
  }

  stream_state query(stream_handle stream, bool capture_only) override {
    const call_scope scope{device_};
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaError_t status = cudaStreamIsCapturing(stream, &capture);
    if (status == cudaErrorStreamCaptureImplicit) {
      ignore(status);
      return stream_state::locked;
    }
    check(status, "querying the stream");
    if (capture != cudaStreamCaptureStatusNone) return stream_state::capturing;
    status = capture_only ? cudaSuccess : cudaStreamQuery(stream);
    if (status == cudaErrorNotReady) return stream_state::busy;
    check(status, "querying the stream");
    return stream_state::idle;
  }

  void order_resident_after(stream_handle stream) override {
    const call_scope scope{device_};
    check(cudaEventRecord(ordering_.get(), stream), "ordering after the stream");
    check(cudaStreamWaitEvent(resident_.get(), ordering_.get()), "ordering after the stream");
  }

  void launch_resident(const grid& gpu) override {
    const call_scope scope{device_};
    launch(gpu, resident_.get());
  }

  std::function<bool()> resident_fence() override {
    const call_scope scope{device_};
    const std::shared_ptr<CUevent_st> event = make_event();
    check(cudaEventRecord(event.get(), resident_.get()), "waiting for the kernel");
    return [this, event] { return has_happened(event.get()); };
  }

  std::unique_ptr<launch_chain> make_chain() override {
    const call_scope scope{device_};
    return std::make_unique<chain>(*this);
  }

  void capture(const grid& gpu, stream_handle stream, std::shared_ptr<void> token) override {
    const call_scope scope{device_};
    cudaStreamCaptureStatus status{};
    cudaGraph_t graph = nullptr;
    check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph), "joining the capture");
    auto* held = new std::shared_ptr<void>{std::move(token)};
    const auto drop = [](void* pointer) { delete static_cast<std::shared_ptr<void>*>(pointer); };
    cudaUserObject_t object = nullptr;
    const cudaError_t created = cudaUserObjectCreate(&object, held, drop, 1, cudaUserObjectNoDestructorSync);
    if (created != cudaSuccess) drop(held);
    check(created, "joining the capture");
    const cudaError_t retained = cudaGraphRetainUserObject(graph, object);
    ignore(cudaUserObjectRelease(object));
    check(retained, "joining the capture");
    launch(gpu, stream);
  }

  std::optional<std::string> fault() override {
    const call_scope scope{device_};
    const cudaError_t status = cudaStreamQuery(resident_.get());
    if (status == cudaSuccess || status == cudaErrorNotReady) return std::nullopt;
    return describe_status(status);
  }

 private:
  class chain final : public launch_chain {
   public:
    explicit chain(cuda_platform& owner) : owner_{owner} {}

    void launch(const grid& gpu, stream_handle stream) override {
      const call_scope scope{owner_.device_};
      check(cudaStreamWaitEvent(stream, last_.get()), "launching on the stream");
      owner_.launch(gpu, stream);
      check(cudaEventRecord(last_.get(), stream), "launching on the stream");
    }
    bool finished() override { return owner_.has_happened(last_.get()); }

   private:
    cuda_platform& owner_;
    owned_event last_ = make_event();
  };

  void launch(grid gpu, cudaStream_t stream) {
    void* arguments[] = {&gpu};
    // Left to itself, the driver would make room for as many blocks as the registers allow.
    cudaLaunchAttribute carve_out{.id = cudaLaunchAttributePreferredSharedMemoryCarveout};
    carve_out.val.sharedMemCarveout = gpu.carve_out;
    const cudaLaunchConfig_t config{.gridDim = gpu.sizes.blocks,
                                    .blockDim = gpu.sizes.block_warps * warp_size,
                                    .dynamicSmemBytes = arena_offset + std::size_t{gpu.sizes.arena_pages} * page_bytes,
                                    .stream = stream,
                                    .attrs = &carve_out,
                                    .numAttrs = 1};
    check(cudaLaunchKernelExC(&config, gpu.dense != 0 ? dense_kernel_ : kernel_, arguments),
          "launching the worker kernel");
  }

  /// After a fault nothing is running either.
  bool has_happened(cudaEvent_t event) const {
    const call_scope scope{device_};
    return cudaEventQuery(event) != cudaErrorNotReady;
  }

  const void* kernel_;
  const void* dense_kernel_;
  int device_;
  device_facts facts_;
  std::size_t total_memory_ = 0;
  owned<std::byte*> zeros_;
  owned_pool pool_;
  owned_stream resident_;
  owned_stream transfers_;
  owned_event ordering_;
};

}  // namespace

std::unique_ptr<platform> make_cuda_platform(const kernel& code, int device) {
  return std::make_unique<cuda_platform>(code, device);
}

}  // namespace detail

bool gpu_available() noexcept {
  int major = 0;
  const cudaError_t status = cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  detail::ignore(status);
  return status == cudaSuccess && major >= detail::least_major_version;
}

}  // namespace warploom
