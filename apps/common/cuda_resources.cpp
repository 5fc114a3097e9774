#include "common/cuda_resources.hpp"

#include <stdexcept>
#include <string>

namespace warploom::app {

void check_cuda(cudaError_t status, const char* call) {
  if (status != cudaSuccess) throw std::runtime_error(std::string(call) + " failed: " + cudaGetErrorString(status));
}

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  WARPLOOM_APP_CUDA(cudaGetDevice(&device));
  WARPLOOM_APP_CUDA(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

cuda_stream::cuda_stream(int priority) {
  cudaStream_t stream = nullptr;
  WARPLOOM_APP_CUDA(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority));
  stream_.reset(stream);
}

void cuda_stream::synchronize() const { WARPLOOM_APP_CUDA(cudaStreamSynchronize(get())); }

cuda_event::cuda_event() {
  cudaEvent_t event = nullptr;
  WARPLOOM_APP_CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  event_.reset(event);
}

void cuda_event::record(cudaStream_t stream) const { WARPLOOM_APP_CUDA(cudaEventRecord(get(), stream)); }

void cuda_event::hold(cudaStream_t stream) const { WARPLOOM_APP_CUDA(cudaStreamWaitEvent(stream, get())); }

void cuda_event::synchronize() const { WARPLOOM_APP_CUDA(cudaEventSynchronize(get())); }

cuda_graph::cuda_graph(cudaStream_t stream, const std::function<void()>& enqueue) {
  using graph_owner = cuda_owner<cudaGraph_t, cudaGraphDestroy>;
  cudaGraph_t captured = nullptr;
  WARPLOOM_APP_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  try {
    enqueue();
  } catch (...) {
    // Leaves the stream usable. The first error is the one worth reporting.
    static_cast<void>(cudaStreamEndCapture(stream, &captured));
    const graph_owner abandoned(captured);
    throw;
  }
  WARPLOOM_APP_CUDA(cudaStreamEndCapture(stream, &captured));
  const graph_owner graph(captured);

  cudaGraphExec_t executable = nullptr;
  WARPLOOM_APP_CUDA(cudaGraphInstantiate(&executable, graph.get(), cudaGraphInstantiateFlagUseNodePriority));
  executable_.reset(executable);
}

void cuda_graph::launch(cudaStream_t stream) const { WARPLOOM_APP_CUDA(cudaGraphLaunch(executable_.get(), stream)); }

}  // namespace warploom::app
