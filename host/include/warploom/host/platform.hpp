// All that the host side asks of a device: allocate, copy, launch, query. CUDA and the CPU back end each implement it.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <warploom/device/layout/piece.hpp>
#include <warploom/host/options.hpp>

struct CUstream_st;  // NOLINT(readability-identifier-naming): what a cudaStream_t points to

namespace warploom::detail {

using stream_handle = CUstream_st*;

/// The `piece_worker` of one task. All are null for a task that spawns.
struct piece_kernel {
  std::array<std::array<const void*, 2>, 2> on_gpu{};  ///< by whether it is dense, and then by whether it bins
  void (*on_cpu)(const piece_launch&, const std::byte* task) = nullptr;
};

/// The worker that `runtime<Tasks...>` compiled, and what its tasks need.
struct kernel {
  const void* on_gpu;
  const void* dense_on_gpu;             ///< null if no task can use it
  std::vector<const void*> gauges;      ///< for each task; null for one that cannot use the dense worker
  std::vector<piece_kernel> by_pieces;  ///< for each task
  void (*on_cpu)(const grid&);
  void (*on_divergence)(const grid&, u32 leader, std::optional<u32> narrow_unit);
  u32 block_warps;
  u32 max_warps;
  u32 task_bytes;  ///< the largest of any task
  u32 unit_bytes;
  bool spawns;
  bool spills;
};

/// The worker that also runs graphs, which `make_plan` compiled.
struct graph_kernel {
  const void* on_gpu;
  void (*on_cpu)(const grid&);
};

struct device_facts {
  std::string name;
  u32 sm_count;
  u32 shared_bytes;  ///< the most that a block can have
  u32 registers;
  u32 local_bytes;
  u32 slice_ns;
  bool launches_block;  ///< a launch may not return until its kernel has ended
  u32 sm_shared_bytes;  ///< the most that an SM's blocks can have, with what the driver reserves for each
  u32 sm_warps;
  std::vector<bool> light;    ///< for each task, whether its body fits the dense worker's registers
  bool keeps_mapped = false;  ///< releasing mapped memory waits for every kernel, so leave that until the end
};

enum class memory_kind { device, mapped };

enum class stream_state {
  idle,
  busy,
  capturing,
  locked,  ///< the legacy stream, which may not be touched while a blocking stream is being captured
};

/// Whether the calling thread can use the device.
enum class device_state {
  usable,
  in_callback,  ///< this thread is running a host function for CUDA, which forbids it all calls
  reset,        ///< the context has been destroyed
  exiting,      ///< CUDA is shutting down with the process
};

/// Why a device that is not usable is not.
inline const char* describe_state(device_state state) {
  if (state == device_state::in_callback) return "this call needs CUDA, which a host function on a stream may not use";
  if (state == device_state::exiting) return "the process is exiting";
  return "the runtime's CUDA context was destroyed, as by cudaDeviceReset; make a new runtime";
}

/// The work that was on a stream at some moment.
class stream_mark {
 public:
  virtual ~stream_mark() = default;
  /// Whether that work has ended, or never will. Prompt.
  virtual bool has_passed() const { return true; }
};

/// One kernel of a `launch`. The worker takes only the `grid` of it.
struct stream_kernel : piece_launch {
  bool by_pieces;
  alignas(16) std::byte task[sizeof(bundle_header) + largest_task];
};

/// Keeps the launches that share one grid's state from overlapping, whichever streams they are on.
class launch_chain {
 public:
  virtual ~launch_chain() = default;
  virtual void launch(const grid& gpu, stream_handle stream) = 0;
  virtual bool finished() = 0;
};

inline constexpr u32 waitable_count = 2 * most_ring_slots;

/// Failures throw `error`. Members may be called from any thread.
///
/// While one thread of a program waits in `cudaFree`, most calls of all others wait with it, until the kernels end. So
/// hold no lock across a member, unless it is marked as prompt.
class platform {
 public:
  virtual ~platform() = default;

  virtual const device_facts& facts() const = 0;
  /// Prompt.
  virtual device_state state() const noexcept = 0;

  virtual std::byte* allocate(memory_kind kind, std::size_t bytes) = 0;
  /// Prompt, but see `device_facts::keeps_mapped`. A few MiB may stay with the platform, for the next `allocate`.
  virtual void release(memory_kind kind, std::byte* memory, std::size_t bytes) noexcept = 0;
  /// Whether it has more than that, because the driver could not take it at once. Prompt.
  virtual bool owes_memory() const noexcept = 0;
  /// Gives the system all that was released, if the driver can take it now. Prompt.
  virtual void return_memory() noexcept = 0;

  /// These finish before they return, and go on beside a resident kernel.
  virtual void zero(void* device, std::size_t bytes) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// Copies 64-bit words that the device may be writing.
  virtual void snapshot(void* to, const void* from, std::size_t bytes) { copy(to, from, bytes); }

  /// Stores a word that the device may be reading.
  virtual void store(device_word<u32>& word, u32 value) { copy(&word, &value, sizeof value); }

  /// With `capture_only`, which is much quicker, a busy stream counts as idle.
  virtual stream_state query(stream_handle stream, bool capture_only) = 0;
  virtual std::unique_ptr<stream_mark> mark(stream_handle stream) = 0;

  /// `waitable_count` words of device memory, the only ones that a stream can wait for. They start unset. Prompt.
  virtual device_word<u32>* waitable_words() = 0;
  /// Makes later work on `stream` wait until `word` has reached `value`, as a counter that wraps round. CUDA does not
  /// know what that waits for, so the launch that stores it must have been made.
  virtual void hold_stream(stream_handle stream, const device_word<u32>& word, u32 value) = 0;

  /// Call it once, before any launch has `grid::graphs`. Like a kernel's first launch, it makes later work on the
  /// device wait for the kernels that are running.
  virtual void load(const graph_kernel& code) = 0;

  /// Queues a launch behind the earlier resident ones, and behind `after` unless that is null.
  virtual void launch_resident(const grid& gpu, const stream_mark* after) = 0;
  /// Returns a test for whether the resident launches queued so far have all ended.
  virtual std::function<bool()> resident_fence() = 0;

  virtual std::unique_ptr<launch_chain> make_chain() = 0;
  /// Launches a kernel that goes by pieces. Those share no state, and need no chain.
  virtual void launch_pieces(const stream_kernel& kernel, stream_handle stream) = 0;
  /// Adds kernels to the graph that `stream` is capturing. The graph keeps `token` for as long as it can be replayed.
  virtual void capture(std::span<const stream_kernel> kernels, stream_handle stream, std::shared_ptr<void> token) = 0;

  /// What has killed a usable device, if anything has. Asking also makes the driver send launches that it has held
  /// back. Prompt.
  virtual std::optional<std::string> fault() = 0;

  /// Does nothing, but returns only once no other thread is holding the driver up.
  virtual void knock() noexcept = 0;
};

/// Settings that only tests change.
struct tuning {
  u32 ring_slots = most_ring_slots;  ///< a power of two
  u32 blocks = 0;                    ///< zero for one on each SM
  u32 counter_origin = 0;            ///< where sequence numbers, launch numbers and queue positions start
  u32 seed = 0;                      ///< for the CPU back end's interleaving
  std::function<std::unique_ptr<platform>(std::unique_ptr<platform>)> wrap_platform;
  bool always_place = false;    ///< no batch takes the direct path
  bool always_reshape = false;  ///< each batch gets the geometry that suits it best, however little that gains
  bool pool_mapped = true;      ///< false acts as a driver that has no pools of host memory
  bool never_deal = false;      ///< crews run short batches too
};

std::unique_ptr<platform> make_cuda_platform(const kernel& code, int device, bool pool_mapped);
std::unique_ptr<platform> make_cpu_platform(const kernel& code, u32 seed);

}  // namespace warploom::detail
