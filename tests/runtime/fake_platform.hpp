// A platform that passes everything on to a real one, except where a test's script says otherwise.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "support/fixture.hpp"

namespace warploom::test {

enum class launch_style {
  prompt,
  when_asked,            ///< the driver holds launches back until the host asks after them
  sanitized,             ///< prompt, but `device_facts::launches_block` is set
  blocking,              ///< a launch returns when its kernel has ended
  blocking_unannounced,  ///< the same, but nothing says so
};

/// Must outlive the runtime that is made with its `knobs`, and that runtime's handles.
struct platform_script {
  launch_style style = launch_style::prompt;
  u32 slice_ns = 0;                        ///< zero for the real platform's
  std::atomic<bool> hold_launches{false};  ///< with `when_asked`: even then
  std::atomic<bool> refuse_launches{false};
  std::atomic<bool> stream_is_busy{false};
  std::atomic<bool> marks_stand{false};  ///< the host does not see the work on a busy stream end
  std::atomic<bool> out_of_pinned{false};
  std::atomic<bool> driver_is_held{false};  ///< as by a thread in `cudaFree`: all calls that are not prompt wait
  std::atomic<bool> was_reset{false};
  std::atomic<u64> device_budget{~u64{0}};

  // What the platform has seen.
  std::atomic<u64> launches{0};
  std::atomic<u64> dense_launches{0};
  std::atomic<u64> piece_launches{0};
  std::atomic<u32> arena_pages{0};  ///< of the last launch
  std::atomic<u64> idle_ns{0};      ///< the same
  std::atomic<u64> calls_held{0};
  std::atomic<u64> allocations{0};
  std::atomic<u64> pinned_bytes{0};
  std::atomic<u64> device_bytes{0};

  detail::tuning knobs();
};

/// Makes this thread count as one that runs a host function on a stream.
inline thread_local bool in_fake_callback = false;

class fake_platform final : public detail::platform {
 public:
  fake_platform(std::unique_ptr<platform> real, platform_script& script)
      : real_{std::move(real)}, script_{script}, facts_{real_->facts()} {
    facts_.launches_block |= script.style == launch_style::sanitized || script.style == launch_style::blocking;
    if (script.slice_ns != 0) facts_.slice_ns = script.slice_ns;
  }

  const detail::device_facts& facts() const override { return facts_; }

  std::byte* allocate(detail::memory_kind kind, std::size_t bytes) override {
    wait_for_driver();
    const bool pinned = kind == detail::memory_kind::mapped;
    if (pinned && script_.out_of_pinned) throw error{"out of pinned memory"};
    if (!pinned && script_.device_bytes + bytes > script_.device_budget) throw error{"out of device memory"};
    std::byte* memory = real_->allocate(kind, bytes);
    ++script_.allocations;
    in_use(kind) += bytes;
    return memory;
  }

  void release(detail::memory_kind kind, std::byte* memory, std::size_t bytes) noexcept override {
    in_use(kind) -= bytes;
    real_->release(kind, memory, bytes);
  }

  detail::device_state state() const noexcept override {
    return script_.was_reset  ? detail::device_state::reset
           : in_fake_callback ? detail::device_state::in_callback
                              : real_->state();
  }

  detail::stream_state query(detail::stream_handle stream, bool capture_only) override {
    return script_.stream_is_busy && !capture_only ? detail::stream_state::busy : real_->query(stream, capture_only);
  }

  void launch_resident(const detail::grid& gpu, const detail::stream_mark* after) override {
    wait_for_driver();
    if (script_.refuse_launches) throw error{"the launch was refused"};
    const std::scoped_lock lock{mutex_};
    ++script_.launches;
    script_.dense_launches += gpu.dense;
    script_.arena_pages = gpu.sizes.arena_pages;
    script_.idle_ns = gpu.idle_ns;
    if (script_.style == launch_style::when_asked) return held_.push_back(gpu);
    real_->launch_resident(gpu, after != nullptr ? static_cast<const fake_mark*>(after)->real.get() : nullptr);
    if (script_.style < launch_style::blocking) return;
    for (const auto ended = real_->resident_fence(); !ended();) std::this_thread::yield();
  }

  std::function<bool()> resident_fence() override {
    wait_for_driver();
    const std::scoped_lock lock{mutex_};
    send_held_launches();
    return real_->resident_fence();
  }

  std::optional<std::string> fault() override {
    const std::scoped_lock lock{mutex_};
    if (!script_.hold_launches) send_held_launches();
    return real_->fault();
  }

  bool owes_memory() const noexcept override { return real_->owes_memory(); }
  void return_memory() noexcept override { real_->return_memory(); }
  void load(const detail::graph_kernel& code) override { wait_for_driver(), real_->load(code); }
  void knock() noexcept override { wait_for_driver(), real_->knock(); }
  void zero(void* device, std::size_t bytes) override { wait_for_driver(), real_->zero(device, bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override { wait_for_driver(), real_->copy(to, from, bytes); }
  void snapshot(void* to, const void* from, std::size_t bytes) override {
    wait_for_driver(), real_->snapshot(to, from, bytes);
  }
  std::unique_ptr<detail::stream_mark> mark(detail::stream_handle stream) override {
    return wait_for_driver(), std::make_unique<fake_mark>(real_->mark(stream), script_);
  }
  std::unique_ptr<detail::launch_chain> make_chain() override { return wait_for_driver(), real_->make_chain(); }
  void store(detail::device_word<u32>& word, u32 value) override { wait_for_driver(), real_->store(word, value); }
  detail::device_word<u32>* waitable_words() override { return real_->waitable_words(); }
  void hold_stream(detail::stream_handle stream, const detail::device_word<u32>& word, u32 value) override {
    wait_for_driver(), real_->hold_stream(stream, word, value);
  }
  void launch_pieces(const detail::stream_kernel& kernel, detail::stream_handle stream) override {
    wait_for_driver();
    ++script_.piece_launches;
    real_->launch_pieces(kernel, stream);
  }
  void capture(std::span<const detail::stream_kernel> kernels, detail::stream_handle stream,
               std::shared_ptr<void> token) override {
    real_->capture(kernels, stream, std::move(token));
  }

 private:
  struct fake_mark final : detail::stream_mark {
    fake_mark(std::unique_ptr<stream_mark> made, platform_script& from) : real{std::move(made)}, script{from} {}
    bool has_passed() const override { return !script.marks_stand && real->has_passed(); }

    std::unique_ptr<stream_mark> real;
    platform_script& script;
  };

  void wait_for_driver() const {
    if (!script_.driver_is_held) return;
    ++script_.calls_held;
    while (script_.driver_is_held) std::this_thread::sleep_for(1ms);
  }

  std::atomic<u64>& in_use(detail::memory_kind kind) {
    return kind == detail::memory_kind::mapped ? script_.pinned_bytes : script_.device_bytes;
  }

  void send_held_launches() {
    for (const detail::grid& gpu : held_) real_->launch_resident(gpu, nullptr);
    held_.clear();
  }

  std::unique_ptr<platform> real_;
  platform_script& script_;
  detail::device_facts facts_;
  std::mutex mutex_;
  std::vector<detail::grid> held_;
};

inline detail::tuning platform_script::knobs() {
  return {.wrap_platform = [this](std::unique_ptr<detail::platform> real) {
    return std::make_unique<fake_platform>(std::move(real), *this);
  }};
}

}  // namespace warploom::test
