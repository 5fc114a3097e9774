#include <cstring>
#include <mutex>

#include <warploom/host/platform.hpp>

#include "platform/cuda_kernels.hpp"
#include "platform/cuda_memory.hpp"
#include "platform/geometry.hpp"
#include "platform/waitable_memory.hpp"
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

device_facts gather_facts(const cudaDeviceProp& properties, const cuda_kernels& kernels) {
  return as_environment_asks({.name = properties.name,
                              .sm_count = static_cast<u32>(properties.multiProcessorCount),
                              .shared_bytes = static_cast<u32>(properties.sharedMemPerBlockOptin),
                              .registers = static_cast<u32>(kernels.worker_attributes().numRegs),
                              .local_bytes = static_cast<u32>(kernels.worker_attributes().localSizeBytes),
                              .slice_ns = 8000,
                              .launches_block = launches_block(),
                              .sm_shared_bytes = static_cast<u32>(properties.sharedMemPerMultiprocessor),
                              .sm_warps = static_cast<u32>(properties.maxThreadsPerMultiProcessor) / warp_size,
                              .light = kernels.light()});
}

class cuda_platform final : public platform {
 public:
  cuda_platform(const kernel& code, int device, const cudaDeviceProp& properties, bool pool_mapped)
      : context_{driver_calls::real(), device},
        kernels_{context_, code, properties.sharedMemPerBlockOptin},
        facts_{gather_facts(properties, kernels_)},
        memory_{context_, device, properties.totalGlobalMem, pool_mapped},
        waitable_{context_, device, waitable_count * sizeof(u32)} {
    facts_.keeps_mapped = memory_.keeps_mapped();
    spare_events_.push_back(make_event(context_));
    zeros_ = memory_.allocate(memory_kind::mapped, zeros_bytes);
    std::memset(zeros_, 0, zeros_bytes);
  }
  ~cuda_platform() override { memory_.release(memory_kind::mapped, zeros_, zeros_bytes); }

  const device_facts& facts() const override { return facts_; }
  device_state state() const noexcept override { return context_.state(); }

  std::byte* allocate(memory_kind kind, std::size_t bytes) override { return memory_.allocate(kind, bytes); }
  void release(memory_kind kind, std::byte* memory, std::size_t bytes) noexcept override {
    memory_.release(kind, memory, bytes);
  }
  bool owes_memory() const noexcept override { return memory_.owes_memory(); }
  void return_memory() noexcept override { memory_.return_memory(); }

  /// cudaMemset is a kernel, and would wait for a running batch to end. The copy engine does not, but it is slower.
  void zero(void* device, std::size_t bytes) override {
    const call_scope scope{context_};
    constexpr std::size_t bytes_a_microsecond = 32 << 10;  // of copying, roughly
    const auto patience = std::chrono::microseconds{smaller<std::size_t>(bytes / bytes_a_microsecond, 2000)};
    const auto parked = [&] { return query_resident() == cudaSuccess; };
    if (bytes > zeros_bytes && wait_until(parked, patience)) {
      check(cudaMemsetAsync(device, 0, bytes, transfers_.get()), "zeroing memory");
    } else {
      for (std::size_t at = 0; at < bytes; at += zeros_bytes) {
        check(cudaMemcpyAsync(static_cast<std::byte*>(device) + at, zeros_, smaller(bytes - at, zeros_bytes),
                              cudaMemcpyHostToDevice, transfers_.get()),
              "zeroing memory");
      }
    }
    check(cudaStreamSynchronize(transfers_.get()), "zeroing memory");
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    const call_scope scope{context_};
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, transfers_.get()), "copying memory");
    check(cudaStreamSynchronize(transfers_.get()), "copying memory");
  }

  stream_state query(stream_handle stream, bool capture_only) override {
    const call_scope scope{context_, is_default_stream(stream) ? context_.home_of(stream) : nullptr};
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

  std::unique_ptr<stream_mark> mark(stream_handle stream) override {
    const CUcontext home = context_.home_of(stream);
    auto made = std::make_unique<recorded_event>(*this, home);
    const call_scope scope{context_, home};
    check(cudaEventRecord(made->get(), stream), "ordering after the stream");
    return made;
  }

  device_word<u32>* waitable_words() override { return static_cast<device_word<u32>*>(waitable_.data()); }
  void hold_stream(stream_handle stream, const device_word<u32>& word, u32 value) override {
    waitable_.hold(stream, &word, value);
  }

  void load(const graph_kernel& code) override {
    const call_scope scope{context_};
    kernels_.add(code);
  }

  void launch_resident(const grid& gpu, const stream_mark* after) override {
    const call_scope scope{context_};
    const std::scoped_lock lock{resident_calls_};
    if (after != nullptr) {
      check(cudaStreamWaitEvent(resident_.get(), static_cast<const recorded_event*>(after)->get()),
            "ordering after the stream");
    }
    kernels_.launch_worker(gpu, resident_.get());
  }

  std::function<bool()> resident_fence() override {
    const call_scope scope{context_};
    const auto event = std::make_shared<recorded_event>(*this, context_.get());
    const std::scoped_lock lock{resident_calls_};
    check(cudaEventRecord(event->get(), resident_.get()), "waiting for the kernel");
    return [this, event] { return has_happened(event->get()); };
  }

  std::unique_ptr<launch_chain> make_chain() override { return std::make_unique<chain>(*this); }

  void launch_pieces(const stream_kernel& kernel, stream_handle stream) override {
    require_own(stream);
    const call_scope scope{context_};
    kernels_.launch(kernel, stream);
  }

  void capture(std::span<const stream_kernel> kernels, stream_handle stream, std::shared_ptr<void> token) override {
    const call_scope scope{context_};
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
    for (const stream_kernel& each : kernels) kernels_.launch(each, stream);
  }

  std::optional<std::string> fault() override {
    const call_scope scope{std::nothrow, context_};
    if (!scope) return std::nullopt;
    const cudaError_t status = query_resident();
    if (status == cudaSuccess || status == cudaErrorNotReady) return std::nullopt;
    return describe_status(status);
  }

  void knock() noexcept override {
    const call_scope scope{std::nothrow, context_};
    cudaEvent_t event = nullptr;
    if (scope) ignore(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    if (event != nullptr && state() == device_state::usable) ignore(cudaEventDestroy(event));
  }

 private:
  /// Its event is reused, since creating one waits for any thread whose launch has found a stream full.
  class recorded_event final : public stream_mark {
   public:
    recorded_event(cuda_platform& owner, CUcontext home) : owner_{owner}, reusable_{home == owner.context_.get()} {
      if (const std::scoped_lock lock{owner_.spares_}; reusable_ && !owner_.spare_events_.empty()) {
        event_ = std::move(owner_.spare_events_.back());
        owner_.spare_events_.pop_back();
      }
      if (event_ == nullptr) event_ = make_event(owner_.context_, home);
    }
    ~recorded_event() override {
      const std::scoped_lock lock{owner_.spares_};
      if (reusable_) owner_.spare_events_.push_back(std::move(event_));
    }

    cudaEvent_t get() const { return event_.get(); }
    bool has_passed() const override { return owner_.has_happened(get()); }

   private:
    cuda_platform& owner_;
    bool reusable_;
    owned_event event_;
  };

  class chain final : public launch_chain {
   public:
    explicit chain(cuda_platform& owner) : owner_{owner} {}

    void launch(const grid& gpu, stream_handle stream) override {
      owner_.require_own(stream);
      const call_scope scope{owner_.context_};
      check(cudaStreamWaitEvent(stream, last_.get()), "launching on the stream");
      owner_.kernels_.launch_worker(gpu, stream);
      check(cudaEventRecord(last_.get(), stream), "launching on the stream");
    }
    bool finished() override { return owner_.has_happened(last_.get()); }

   private:
    cuda_platform& owner_;
    owned_event last_ = make_event(owner_.context_);
  };

  /// A green context within this one passes for another, but its streams take this one's events and kernels.
  void require_own(stream_handle stream) {
    if (context_.home_of(stream) == context_.get()) return;
    const recorded_event trial{*this, context_.get()};
    const call_scope scope{context_};
    if (!is_default_stream(stream) && cudaEventRecord(trial.get(), stream) == cudaSuccess) return;
    cudaGetLastError();
    throw error{"cannot launch on a stream of another CUDA context or device; use submit, or make the runtime there"};
  }

  /// A query would wait for a launch that has found the stream full. A fault ends that wait, and is seen afterwards.
  cudaError_t query_resident() {
    const std::unique_lock lock{resident_calls_, std::try_to_lock};
    return lock ? cudaStreamQuery(resident_.get()) : cudaErrorNotReady;
  }

  /// After a fault or a reset nothing is running either.
  bool has_happened(cudaEvent_t event) const {
    const call_scope scope{std::nothrow, context_};
    return !scope || cudaEventQuery(event) != cudaErrorNotReady;
  }

  cuda_context context_;
  cuda_kernels kernels_;
  device_facts facts_;
  cuda_memory memory_;
  waitable_memory waitable_;
  owned_stream resident_ = make_stream(context_);
  owned_stream transfers_ = make_stream(context_);
  std::mutex resident_calls_;
  std::mutex spares_;  ///< guards the next
  std::vector<owned_event> spare_events_;
  std::byte* zeros_ = nullptr;
};

}  // namespace

std::unique_ptr<platform> make_cuda_platform(const kernel& code, int device, bool pool_mapped) {
  return std::make_unique<cuda_platform>(code, device, examine_device(device), pool_mapped);
}

}  // namespace detail

bool gpu_available() noexcept {
  int major = 0;
  const cudaError_t status = cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  detail::ignore(status);
  return status == cudaSuccess && major >= detail::least_major_version;
}

}  // namespace warploom
