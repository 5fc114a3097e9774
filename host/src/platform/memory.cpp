#include "platform/memory.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <warploom/host/error.hpp>

#include "support/log.hpp"

namespace warploom::detail {
namespace {

constexpr std::array kinds{memory_kind::device, memory_kind::mapped};
constexpr std::size_t coarse_limit = 16 << 20;

/// Powers of two while they are cheap, so that batches of like sizes share blocks, and then finer steps.
std::size_t shelf_size(std::size_t bytes) {
  constexpr std::size_t smallest = 16 << 10;
  if (bytes <= coarse_limit) return std::bit_ceil(larger(bytes, smallest));
  return align_up(bytes, std::bit_floor(bytes) / 8);
}

/// What may always stay idle: enough for a batch of a million small units.
constexpr std::size_t spare_bytes(memory_kind kind) { return kind == memory_kind::device ? 64 << 20 : 32 << 20; }

}  // namespace

memory_block::~memory_block() {
  if (data_ != nullptr) home_->give_back(kind_, data_, bytes_);
}

memory_cache::~memory_cache() {
  for (const memory_kind kind : kinds) release_idle(kind, {});
}

memory_block memory_cache::take(memory_kind kind, std::size_t bytes) {
  const std::size_t size = shelf_size(bytes);
  if (memory_block idle = take_idle(kind, size); idle.data() != nullptr) return idle;

  // Batches that grow would otherwise leave a block of each size behind.
  if (may_release(kind)) release_idle(kind, {.keep = spare_bytes(kind) + size, .below = size});
  log_debug("allocating ", size, " bytes of ", kind == memory_kind::mapped ? "pinned" : "device", " memory");
  std::byte* data = allocate(kind, size);
  const std::scoped_lock lock{mutex_};
  shelf& blocks = store_of(kind).shelves[size];
  blocks.idle.reserve(std::bit_ceil(++blocks.blocks));
  return {*this, kind, data, size};
}

memory_block memory_cache::take_idle(memory_kind kind, std::size_t size) {
  const std::size_t largest = size <= coarse_limit ? size : 2 * size;
  const std::scoped_lock lock{mutex_};
  store& from = store_of(kind);
  for (auto at = from.shelves.lower_bound(size); at != from.shelves.end() && at->first <= largest; ++at) {
    std::vector<idle_block>& idle = at->second.idle;
    if (idle.empty()) continue;
    std::byte* data = idle.back().data;
    idle.pop_back();
    from.idle_bytes -= at->first;
    return {*this, kind, data, at->first};
  }
  return {};
}

memory_block memory_cache::take_zeroed(memory_kind kind, std::size_t bytes) {
  memory_block block = take(kind, bytes);
  if (kind == memory_kind::mapped) {
    std::memset(block.data(), 0, bytes);
  } else {
    device_.zero(block.data(), bytes);
  }
  return block;
}

void memory_cache::give_back(memory_kind kind, std::byte* data, std::size_t bytes) noexcept {
  const std::scoped_lock lock{mutex_};
  store& to = store_of(kind);
  to.shelves.find(bytes)->second.idle.push_back({data, moments_++});
  to.idle_bytes += bytes;
}

std::byte* memory_cache::allocate(memory_kind kind, std::size_t bytes) {
  try {
    return device_.allocate(kind, bytes);
  } catch (const error&) {
    if (!may_release(kind)) throw;
    release_idle(kind, {});
    device_.return_memory();
    return device_.allocate(kind, bytes);
  }
}

bool memory_cache::keeps_all(memory_kind kind) const {
  return kind == memory_kind::mapped && device_.facts().keeps_mapped;
}

bool memory_cache::may_release(memory_kind kind) const {
  return !keeps_all(kind) && device_.state() != device_state::in_callback;
}

u64 memory_cache::now() {
  const std::scoped_lock lock{mutex_};
  return moments_;
}

bool memory_cache::has_surplus(u64 idle_before) {
  const std::scoped_lock lock{mutex_};
  return std::ranges::any_of(kinds, [&](memory_kind kind) {
    return !keeps_all(kind) && choose_victim(kind, {.keep = spare_bytes(kind), .idle_before = idle_before}) != nullptr;
  });
}

void memory_cache::release_surplus(u64 idle_before) noexcept {
  for (const memory_kind kind : kinds) {
    if (may_release(kind)) release_idle(kind, {.keep = spare_bytes(kind), .idle_before = idle_before});
  }
}

void memory_cache::release_all() noexcept {
  for (const memory_kind kind : kinds) {
    if (may_release(kind)) release_idle(kind, {});
  }
}

/// The shelf whose first block is the next to go: one that could never be kept, or else the longest idle.
memory_cache::shelves_by_size::value_type* memory_cache::choose_victim(memory_kind kind, const selection& which) {
  store& from = store_of(kind);
  if (from.idle_bytes <= which.keep) return nullptr;
  shelves_by_size::value_type* victim = nullptr;
  for (auto& each : from.shelves) {
    const std::vector<idle_block>& idle = each.second.idle;
    if (each.first >= which.below || idle.empty() || idle.front().since >= which.idle_before) continue;
    if (each.first > which.keep) return &each;
    if (victim == nullptr || idle.front().since < victim->second.idle.front().since) victim = &each;
  }
  return victim;
}

void memory_cache::release_idle(memory_kind kind, const selection& which) noexcept {
  std::unique_lock lock{mutex_};
  while (auto* victim = choose_victim(kind, which)) {
    auto& [size, blocks] = *victim;
    std::byte* data = blocks.idle.front().data;
    blocks.idle.erase(blocks.idle.begin());
    --blocks.blocks;
    store_of(kind).idle_bytes -= size;
    lock.unlock();
    device_.release(kind, data, size);
    lock.lock();
  }
}

}  // namespace warploom::detail
