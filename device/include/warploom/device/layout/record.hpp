// How a batch is described: its record in the ring, and the layouts of its units.
#pragma once

#include <warploom/device/base/word.hpp>
#include <warploom/device/layout/bundle.hpp>
#include <warploom/device/layout/queue_table.hpp>

namespace warploom::detail {

inline constexpr std::size_t largest_task = 256;
inline constexpr std::size_t largest_unit = 128;

/// A queue is an array of entries: this header, then the unit.
struct entry_header {
  u64 bits;

  WARPLOOM_FN static entry_header of(u32 index, need unit) {
    return {u64{unit.bytes} << 33 | u64{unit.warps - 1U} << 28 | index};
  }
  WARPLOOM_FN u32 index() const { return static_cast<u32>(bits) & low_bits(28); }  ///< in submission order
  WARPLOOM_FN u32 warps() const { return static_cast<u32>(bits >> 28 & 31) + 1; }
  WARPLOOM_FN u32 bytes() const { return static_cast<u32>(bits >> 33); }
};

WARPLOOM_FN constexpr std::size_t entry_bytes(std::size_t unit_bytes) {
  return sizeof(entry_header) + align_up(unit_bytes, sizeof(entry_header));
}

/// What `batch_header::units` points to. Once the device has binned a batch, it points to the entries.
enum class unit_form : u8 {
  indices,  ///< nothing: the units are 0 to count - 1, and all have the header's need
  inlined,  ///< nothing: entries follow the task in the record
  listed,   ///< entries, as one queue
  binned,   ///< a `queue_bounds` for each queue, then sorted entries
  staged,   ///< a `staging_area`; the device bins its units
  raw,      ///< units in device memory; the device works out their needs and bins them
  graph,    ///< a plan with edges: see layout/graph.hpp
};

WARPLOOM_FN bool binned_on_device(unit_form form) { return form == unit_form::staged || form == unit_form::raw; }

struct batch_flag {
  enum : u8 {
    ordered = 1,  ///< starts after all earlier batches
    high_priority = 2,
    sorted = 4,  ///< the device is to sort its units
    widths_differ = 8,
    self_contained = 16,  ///< its task does not spawn
    numbered = 32,        ///< staged or raw, without units: each is its own index
    unfinished = 64,      ///< the host is still staging it; only its `feed` will tell `most` and the route
    direct = 128,         ///< crews are to run it
  };
};

/// The flags that say how to bin and run a batch.
WARPLOOM_FN u8 flags_of(route way) {
  return (way.direct ? batch_flag::direct : 0) | (way.sorted ? batch_flag::sorted : 0) |
         (way.by_width ? batch_flag::widths_differ : 0);
}

struct batch_header {
  u32 launch;  ///< the first launch that may run this batch
  u32 count;
  need most;  ///< each field is the largest over the units
  const std::byte* units;
  std::byte* scratch;  ///< device memory for binning there: see `binning_scratch`
  u8* marks;           ///< mapped; if not null, a unit sets its byte when it has finished
  u32 payload_bytes : 9;
  u32 task_blocks : 5;  ///< of 16 bytes
  u32 after_count : 3;
  u32 pieces : 9;  ///< with `round`, the `deal` of a batch that is dealt; otherwise zero
  u32 round : 6;
  u8 entry_bytes;
  u8 type;  ///< the task's position in the runtime's list
  unit_form form;
  u8 flags;

  WARPLOOM_FN std::size_t task_bytes() const { return std::size_t{task_blocks} * 16; }
  WARPLOOM_FN bool has(u8 flag) const { return (flags & flag) != 0; }
  WARPLOOM_FN route way() const {
    return {has(batch_flag::direct), has(batch_flag::sorted), has(batch_flag::widths_differ)};
  }
  /// Of a batch that is ready to run. `payload` is that of its record.
  WARPLOOM_FN const std::byte* entries(const std::byte* payload) const {
    return form == unit_form::inlined ? payload + task_bytes()
                                      : units + (form == unit_form::binned ? queue_table_bytes : 0);
  }
  /// Whether a `count_source` follows the task.
  WARPLOOM_FN bool counts_on_device() const { return form == unit_form::raw && payload_bytes != task_bytes(); }
};

/// Where a batch's count is read when it starts.
struct alignas(16) count_source {
  const mapped_word<u32>* word;  ///< in any memory that the device can read
  u32 bound;
  u32 shift;  ///< of a `bundle_header`, whose count this is; otherwise zero
};

inline constexpr u32 most_after = 4;

struct alignas(128) record {
  u32 after[most_after];  ///< sequence numbers of batches that must end first
  batch_header header;
  alignas(16) std::byte payload[448];  ///< the task; then inlined entries, `width_ends` or a `count_source`
};
static_assert(sizeof(record) == 512 && offsetof(record, payload) == 64);

}  // namespace warploom::detail
