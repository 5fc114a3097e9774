#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "common/cuda_resources.hpp"

namespace warploom::stream {

/// Copies in one direction, which finish in order. Without a GPU each is a memcpy, done at once.
class copy_queue {
 public:
  /// At most `depth` copies may be unfinished at a time.
  copy_queue(bool on_gpu, std::uint32_t depth) : done_(on_gpu ? depth : 0) {
    if (on_gpu) stream_.emplace();
  }
  copy_queue(const copy_queue&) = delete;
  copy_queue& operator=(const copy_queue&) = delete;
  ~copy_queue() {
    if (stream_) static_cast<void>(cudaStreamSynchronize(stream_->get()));
  }

  void start(float* to, const float* from, std::size_t floats) {
    if (stream_) {
      WARPLOOM_APP_CUDA(cudaMemcpyAsync(to, from, floats * sizeof(float), cudaMemcpyDefault, stream_->get()));
      done_[started_ % done_.size()].record(stream_->get());
    } else {
      std::memcpy(to, from, floats * sizeof(float));
    }
    ++started_;
  }

  /// True once for each copy, after it has finished. Does not block.
  bool take_finished() {
    if (finished_ == started_) return false;
    if (stream_) {
      const cudaError_t status = cudaEventQuery(done_[finished_ % done_.size()].get());
      if (status == cudaErrorNotReady) return false;
      app::check_cuda(status, "cudaEventQuery");
    }
    ++finished_;
    return true;
  }

 private:
  std::optional<app::cuda_stream> stream_;
  std::vector<app::cuda_event> done_;
  std::uint64_t started_ = 0;
  std::uint64_t finished_ = 0;
};

}  // namespace warploom::stream
