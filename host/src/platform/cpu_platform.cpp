#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>
#include <vector>

#include <warploom/host/error.hpp>
#include <warploom/host/platform.hpp>

#include "machine.hpp"
#include "platform/geometry.hpp"
#include "support/text.hpp"

namespace warploom {
namespace detail {
namespace {

/// As much as an H100 has, so that whatever runs there can be debugged here.
constexpr u32 shared_bytes = 227 << 10;

constexpr std::size_t usual_launches = 16;

/// Fibers have no registers to run out of.
std::vector<bool> have_gauges(const kernel& code) {
  std::vector<bool> light;
  light.reserve(code.gauges.size());
  for (const void* gauge : code.gauges) light.push_back(gauge != nullptr);
  return light;
}

/// There are no streams here: all launches run on one thread, in the order they were made.
class cpu_platform final : public platform {
 public:
  cpu_platform(const kernel& code, u32 seed)
      : facts_{as_environment_asks({.name = "CPU back end",
                                    .sm_count = std::clamp(std::thread::hardware_concurrency(), 2U, 4U),
                                    .shared_bytes = shared_bytes,
                                    .slice_ns = 400'000,
                                    .sm_shared_bytes = shared_bytes + (1 << 10),
                                    .sm_warps = 2 * most_warps,
                                    .light = have_gauges(code)})},
        code_{code},
        machine_{facts_.sm_count, code.block_warps, shared_bytes, seed},
        runner_{[this](const std::stop_token& stop) { run_launches(stop); }} {}

  const device_facts& facts() const override { return facts_; }

  device_state state() const noexcept override { return device_state::usable; }

  std::byte* allocate(memory_kind, std::size_t bytes) override {
    constexpr std::size_t alignment = 256;
    constexpr std::size_t absurd = std::size_t{1} << 39;  // sanitizers abort on such a request
    void* memory = nullptr;
    if (bytes >= absurd || posix_memalign(&memory, alignment, bytes) != 0) {
      throw error{text("out of memory: could not allocate ", bytes, " bytes")};
    }
    return static_cast<std::byte*>(memory);
  }

  void release(memory_kind, std::byte* memory, std::size_t) noexcept override { std::free(memory); }
  bool owes_memory() const noexcept override { return false; }
  void return_memory() noexcept override {}
  void zero(void* device, std::size_t bytes) override { std::memset(device, 0, bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }

  void snapshot(void* to, const void* from, std::size_t bytes) override {
    const auto* words = static_cast<const device_word<u64>*>(from);
    for (std::size_t at = 0; at < bytes / sizeof(u64); ++at)
      static_cast<device_word<u64>*>(to)[at].value = words[at].load();
  }

  void store(device_word<u32>& word, u32 value) override { word.store(value); }

  stream_state query(stream_handle, bool) override { return stream_state::idle; }
  std::unique_ptr<stream_mark> mark(stream_handle) override { return std::make_unique<stream_mark>(); }
  device_word<u32>* waitable_words() override { return waitable_.data(); }
  void hold_stream(stream_handle, const device_word<u32>&, u32) override {}
  void load(const graph_kernel& code) override { graph_worker_ = code.on_cpu; }
  void launch_resident(const grid& gpu, const stream_mark*) override { enqueue({{gpu}}); }

  std::function<bool()> resident_fence() override {
    const std::scoped_lock lock{mutex_};
    return [this, launches = queued_] { return ended_ >= launches; };
  }

  std::unique_ptr<launch_chain> make_chain() override { return std::make_unique<chain>(*this); }

  void launch_pieces(const stream_kernel& kernel, stream_handle) override { enqueue(kernel); }

  void capture(std::span<const stream_kernel>, stream_handle, std::shared_ptr<void>) override {
    throw error{"the CPU back end cannot be captured in a graph"};
  }

  std::optional<std::string> fault() override {
    // Only once every lane has stopped, because the caller goes on to free their memory.
    if (!halted_) return std::nullopt;
    return "the CPU back end was stopped";
  }

  void knock() noexcept override {}

 private:
  class chain final : public launch_chain {
   public:
    explicit chain(cpu_platform& owner) : owner_{owner} {}
    void launch(const grid& gpu, stream_handle) override { last_ = owner_.enqueue({{gpu}}); }
    bool finished() override { return owner_.ended_ >= last_; }

   private:
    cpu_platform& owner_;
    u64 last_ = 0;
  };

  u64 enqueue(const stream_kernel& kernel) {
    const std::scoped_lock lock{mutex_};
    launches_.reserve(usual_launches);
    launches_.push_back(kernel);
    wake_.notify_one();
    return ++queued_;
  }

  void run_lane(const stream_kernel& kernel) const {
    if (kernel.graphs != 0) return graph_worker_(kernel);
    kernel.by_pieces ? code_.by_pieces[kernel.header.type].on_cpu(kernel, kernel.task) : code_.on_cpu(kernel);
  }

  void run_launches(const std::stop_token& stop) {
    std::unique_lock lock{mutex_};
    while (wake_.wait(lock, stop, [this] { return !launches_.empty(); })) {
      const stream_kernel next = launches_.front();
      launches_.erase(launches_.begin());
      lock.unlock();
      machine_.run({[&] { run_lane(next); }, code_.on_divergence}, next);
      halted_ = machine_.trapped();
      ++ended_;
      lock.lock();
    }
  }

  device_facts facts_;
  kernel code_;
  void (*graph_worker_)(const grid&) = nullptr;
  std::array<device_word<u32>, waitable_count> waitable_;
  cpu::machine machine_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::vector<stream_kernel> launches_;  // it keeps its capacity, so a change of shape allocates nothing
  u64 queued_ = 0;
  std::atomic<u64> ended_{0};
  std::atomic<bool> halted_{false};
  std::jthread runner_;
};

}  // namespace

std::unique_ptr<platform> make_cpu_platform(const kernel& code, u32 seed) try {
  return std::make_unique<cpu_platform>(code, seed);
} catch (const std::bad_alloc&) {
  throw error{"out of memory: could not map the stacks of the CPU back end"};
}

}  // namespace detail

bool cpu_available() noexcept { return true; }

}  // namespace warploom
