#pragma once

#include <warploom/warploom.hpp>

#include "common/cuda_resources.hpp"
#include "spgemm/layout.hpp"

namespace warploom::spgemm {

/// Where a unit leaves the totals for the host to read, with no copy in between.
class totals_mailbox {
 public:
  explicit totals_mailbox(backend where) {
    if (where == backend::cuda) pinned_ = app::pinned_array<product_totals>(1);
  }
  [[nodiscard]] product_totals* totals() { return pinned_.size() != 0 ? pinned_.data() : &plain_; }

 private:
  app::pinned_array<product_totals> pinned_;
  product_totals plain_{};
};

}  // namespace warploom::spgemm
