#include "pack/stager.hpp"

#ifdef WARPLOOM_X86
#include <immintrin.h>
#endif

#include "pack/bundles.hpp"

namespace warploom::detail {
namespace {

constexpr std::size_t cache_line = 64;

#ifdef WARPLOOM_X86
WARPLOOM_AVX2 void stream_lines(std::byte* to, std::span<const std::byte> lines) {
  for (std::size_t at = 0; at < lines.size(); at += cache_line) {
    const auto* halves = reinterpret_cast<const __m256i*>(&lines[at]);
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to + at), _mm256_loadu_si256(halves));
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to + at) + 1, _mm256_loadu_si256(halves + 1));
  }
}
#endif

/// Copies past the processor's caches. An ordinary store would first read each line, and the device would then have to
/// fetch it from there. `to` is aligned to a line.
void send(std::byte* to, std::span<const std::byte> bytes) {
#ifdef WARPLOOM_X86
  if (bytes.size() % cache_line == 0 && has_avx2()) return stream_lines(to, bytes);
#endif
  std::memcpy(to, bytes.data(), bytes.size());
}

void announce(const staging_area<std::byte>& area, feed fed) {
#ifdef WARPLOOM_X86
  _mm_sfence();  // a release does not order streaming stores
#endif
  area.fed().store(fed.bits);
}

}  // namespace

stager::stager(packed_batch& packed, memory_cache& cache, const geometry& sizes, const host_units& units, u32 unit_size)
    : sizes_{sizes}, source_{units}, unit_size_{units.data != nullptr ? unit_size : 0} {
  stage_bundles(packed, cache, units);
  packed.staging = cache.take(memory_kind::mapped, staging_area<std::byte>::bytes(units.count, unit_size_));
  area_ = {packed.staging.data(), units.count};
  area_.fed().store(feed::partial(0).bits);
  const u8 flags = batch_flag::unfinished | (units.data == nullptr ? batch_flag::numbered : 0);
  described_ = {.form = unit_form::staged, .flags = flags, .count = units.count, .data = area_.base};
  // Until it knows better, it asks only for what the task calls for.
  described_.way = {.direct = !units.spawns, .arena_pages = units.spawns ? sizes.arena_pages : 0};
}

stager::~stager() {
  if ((described_.flags & batch_flag::unfinished) != 0) announce(area_, feed::abandoned());
}

survey stager::copy_all() {
  constexpr u32 fewest_a_notice = 512;
  const u32 count = source_.count;
  const std::span units{static_cast<const std::byte*>(source_.data), std::size_t{count} * unit_size_};
  surveyor pass{sizes_, source_};
  for (u32 first = 0, notice = count / 2; first < count; first += surveyor::stretch) {
    const std::span<const std::byte> needs = pass.measure(first);
    // A notice waits for the stores before it. The device pulls at over twice this pace, so one at each halving of what
    // is left keeps it close behind.
    if (first >= notice) {
      announce(area_, feed::partial(first));
      notice = first + larger((count - first) / 2, fewest_a_notice);
    }
    send(area_.needs() + std::size_t{first} * sizeof(need), needs);
    if (units.empty()) continue;
    const std::size_t offset = std::size_t{first} * unit_size_;
    const std::size_t length = needs.size() / sizeof(need) * unit_size_;
    // Reads and writes take turns, so the processor would not read ahead by itself.
    for (std::size_t at = offset + 2 * length; at < smaller(offset + 3 * length, units.size()); at += cache_line) {
      __builtin_prefetch(&units[at]);
    }
    send(area_.units() + offset, units.subspan(offset, length));
  }
  return pass.finish();
}

void stager::finish() {
  const survey found = copy_all();
  described_.most = found.most;
  described_.flags &= ~batch_flag::unfinished;
  described_.way = choose_route(sizes_, found, source_.spawns);
  announce(area_, feed::complete(described_.most, described_.way));
}

}  // namespace warploom::detail
