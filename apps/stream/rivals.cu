#include "stream/rivals.hpp"

#include "stream/stages.hpp"

namespace warploom::stream {
namespace {

// In both kernels a block takes a tile, and a thread four of its elements.
constexpr std::uint32_t threads = tile_floats / 4;

template <float (*Stage)(float)>
__global__ void apply(float* chunk) {
  float4& quad = reinterpret_cast<float4*>(chunk)[blockIdx.x * threads + threadIdx.x];
  const float4 value = quad;
  quad = {Stage(value.x), Stage(value.y), Stage(value.z), Stage(value.w)};
}

__global__ void correct_bright(float* chunk) {
  __shared__ std::uint32_t listed;
  __shared__ std::uint16_t bright[tile_floats];
  float* const tile = chunk + std::size_t{blockIdx.x} * tile_floats;
  if (threadIdx.x == 0) listed = 0;
  __syncthreads();
  for (std::uint32_t i = threadIdx.x; i < tile_floats; i += threads) {
    if (is_bright(tile[i])) bright[atomicAdd(&listed, 1)] = static_cast<std::uint16_t>(i);
  }
  __syncthreads();
  for (std::uint32_t i = threadIdx.x; i < listed; i += threads) tile[bright[i]] = undo_dead_time(tile[bright[i]]);
}

void launch_stages(float* chunk, std::uint32_t tiles, cudaStream_t stream) {
  apply<calibrate><<<tiles, threads, 0, stream>>>(chunk);
  correct_bright<<<tiles, threads, 0, stream>>>(chunk);
  apply<stabilise><<<tiles, threads, 0, stream>>>(chunk);
  apply<to_display><<<tiles, threads, 0, stream>>>(chunk);
  WARPLOOM_APP_CUDA(cudaGetLastError());
}

}  // namespace

stream_rivals::stream_rivals(chunking chunks)
    : chunks_(chunks), slots_(chunks.device_floats()), slot_is_free_(chunks.slots) {
  slots_.fill_bytes(0);
}

void stream_rivals::pass(const float* input, float* output, bool compute) {
  for (std::uint64_t chunk = 0; chunk < chunks_.chunks(); ++chunk) {
    float* const slot = slots_.data() + chunks_.device_offset(chunk);
    const std::uint64_t offset = chunks_.host_offset(chunk);
    const std::size_t bytes = chunks_.floats_in(chunk) * sizeof(float);
    const app::cuda_event& slot_is_free = slot_is_free_[chunk % chunks_.slots];

    if (chunk >= chunks_.slots) slot_is_free.hold(upload_.get());
    WARPLOOM_APP_CUDA(cudaMemcpyAsync(slot, input + offset, bytes, cudaMemcpyHostToDevice, upload_.get()));
    handed_on_.record(upload_.get());
    if (compute) {
      handed_on_.hold(compute_.get());
      launch_stages(slot, chunks_.tiles_in(chunk), compute_.get());
      handed_on_.record(compute_.get());
    }
    handed_on_.hold(download_.get());
    WARPLOOM_APP_CUDA(cudaMemcpyAsync(output + offset, slot, bytes, cudaMemcpyDeviceToHost, download_.get()));
    slot_is_free.record(download_.get());
  }
  download_.synchronize();
}

}  // namespace warploom::stream
