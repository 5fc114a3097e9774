// What the tests of this folder share: a process each, and the other things that a program does with CUDA.
#pragma once

#include <dlfcn.h>

#include <iostream>
#include <thread>

#include "runtime/fake_platform.hpp"
#include "support/memory_use.hpp"
#include "support/spawning_tasks.cuh"
#include "support/test_files.hpp"

namespace warploom::test {

/// In a death test, GoogleTest keeps failures to itself.
[[noreturn]] inline void exit_with_result() {
  const ::testing::TestResult& result = *::testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int part = 0; part < result.total_part_count(); ++part) std::cerr << result.GetTestPartResult(part);
  std::exit(result.Failed() ? 1 : 0);
}

/// Runs `body` in a new process under the test's deadline. It must return, or call `exit(0)`.
template <class Body>
void in_own_process(Body body) {
  EXPECT_EXIT((body(), exit_with_result()), ::testing::ExitedWithCode(0), "");
}

/// Polls `holds` for up to half a minute.
template <class Condition>
bool eventually(Condition holds) {
  const auto end = std::chrono::steady_clock::now() + 30s;
  while (!holds() && std::chrono::steady_clock::now() < end) std::this_thread::sleep_for(1ms);
  return holds();
}

/// A function of plugin.cu.
template <class Function>
Function* load_from_plugin(const std::string& plugin, const char* name, int scope = RTLD_LOCAL) {
  const std::string folder = setting("WARPLOOM_PROGRAM_DIR", WARPLOOM_PROGRAM_DIR);
  void* library = dlopen((folder + "/" + plugin + ".so").c_str(), RTLD_NOW | scope);
  if (library == nullptr) throw std::runtime_error{dlerror()};
  return reinterpret_cast<Function*>(dlsym(library, name));
}

/// A batch of two units that run until it is released, or for a minute.
class held_batch {
 public:
  template <class Runtime>
  held_batch(Runtime& rt, backend where) : gate_{where}, started_{where}, runs_{rt.template make_buffer<u32>(2)} {
    restart(rt);
  }
  ~held_batch() {
    release();
    while (!handle.ready()) std::this_thread::yield();
  }

  template <class Runtime>
  void restart(Runtime& rt) {
    gate_.set(0);
    started_.set(0);
    const count task{.runs = runs_.data(), .held = 2, .gate = gate_.get(), .started = started_.get()};
    handle = rt.submit_n(task, 2, {.track_units = true});
    started_.await();
  }
  void release() const { gate_.set(1); }
  const shared_word& gate() const { return gate_; }

  batch handle;

 private:
  shared_word gate_;
  shared_word started_;
  buffer<u32> runs_;
};

/// Each `Copy` is a kernel of its own, which CUDA loads at its first launch. With a gate, it runs until that opens.
template <int Copy>
__global__ void wait_at_gate(detail::mapped_word<u32>* gate, detail::mapped_word<u32>* started = nullptr) {
  if (started != nullptr) started->store(1);
  const u64 end = detail::nanoseconds() + 60'000'000'000;
  while (threadIdx.x == 0 && gate != nullptr && gate->load() == 0 && detail::nanoseconds() < end) detail::nap(100'000);
  __syncthreads();
}

}  // namespace warploom::test
