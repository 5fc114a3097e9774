// The tutorial's problem: give each key its rank, the number of smaller keys in its segment.
#pragma once

#include <algorithm>
#include <iostream>
#include <random>
#include <vector>

struct segment {
  unsigned first, count;
};

struct problem {
  std::vector<segment> segments;
  std::vector<int> keys;

  /// Most segments have about a hundred keys, and a few have thousands.
  problem() {
    std::mt19937 random{1};
    std::lognormal_distribution<double> length{4.6, 1.2};
    for (int index = 0; index < 500; ++index) {
      const auto count = static_cast<unsigned>(std::min(length(random), 8000.0));
      segments.push_back({static_cast<unsigned>(keys.size()), count});
      std::generate_n(std::back_inserter(keys), count, [&] { return static_cast<int>(random() % 10000); });
    }
  }

  /// Compares with a serial answer, says how that went, and returns the program's exit code.
  int check(const std::vector<unsigned>& ranks) const {
    std::vector<unsigned> expected;
    for (const segment each : segments) {
      std::vector<int> sorted(keys.begin() + each.first, keys.begin() + each.first + each.count);
      std::ranges::sort(sorted);
      for (unsigned i = 0; i < each.count; ++i) {
        expected.push_back(std::ranges::lower_bound(sorted, keys[each.first + i]) - sorted.begin());
      }
    }
    const bool right = ranks == expected;
    std::cout << keys.size() << " ranks in " << segments.size() << " segments: " << (right ? "right\n" : "WRONG\n");
    return right ? 0 : 1;
  }
};
