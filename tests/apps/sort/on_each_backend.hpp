#pragma once

#include <gtest/gtest.h>
#include <warploom/warploom.hpp>

#include <string>

namespace warploom::test {

inline std::string name_of(backend where) { return where == backend::cuda ? "cuda" : "cpu"; }

/// A fixture whose tests run once on each back end, and skip one that is missing.
class on_each_backend : public testing::TestWithParam<backend> {
 protected:
  void SetUp() override {
    if (!(on_gpu() ? gpu_available() : cpu_available())) GTEST_SKIP() << "this back end is not available";
  }

  static bool on_gpu() { return GetParam() == backend::cuda; }
};

}  // namespace warploom::test

#define WARPLOOM_ON_EACH_BACKEND(fixture)                                           \
  INSTANTIATE_TEST_SUITE_P(, fixture, testing::Values(backend::cuda, backend::cpu), \
                           [](const auto& test) { return ::warploom::test::name_of(test.param); })
