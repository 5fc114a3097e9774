#include "support/fixture.hpp"

#include <cuda_runtime_api.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <thread>

namespace warploom::test {

void start_deadline() {
  const char* seconds = std::getenv("WARPLOOM_TEST_DEADLINE");
  alarm(seconds != nullptr ? std::stoul(seconds) : 240);
}

void backend_test::SetUp() {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // CUDA does not survive a plain fork
  if (on_gpu() && !gpu_available()) GTEST_SKIP() << "no GPU";
  if (!on_gpu() && !cpu_available()) GTEST_SKIP() << "built without the CPU back end";
  start_deadline();
}

void backend_test::TearDown() { alarm(0); }

std::string name_of(backend where) { return where == backend::cuda ? "cuda" : "cpu"; }

shared_word::shared_word(backend where) : where_{where} {
  void* memory = nullptr;
  if (where == backend::cpu) {
    memory = std::malloc(sizeof *word_);
  } else if (cudaHostAlloc(&memory, sizeof *word_, cudaHostAllocMapped) != cudaSuccess) {
    throw std::bad_alloc{};
  }
  word_ = static_cast<detail::mapped_word<u32>*>(memory);
  set(0);
}

shared_word::~shared_word() {
  if (where_ == backend::cpu) {
    std::free(word_);
  } else {
    cudaFreeHost(word_);
  }
}

void shared_word::await() const {
  while (word_->load() == 0) std::this_thread::yield();
}

void exit_with_error_of(const std::function<void()>& run) {
  try {
    run();
  } catch (const error& problem) {
    std::cerr << problem.what() << '\n';
    std::_Exit(1);
  }
  std::_Exit(0);
}

}  // namespace warploom::test
