// How a batch is described: its record in the ring, and the layouts of its units.
#pragma once

#include <warploom/device/bins.hpp>
#include <warploom/device/word.hpp>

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

/// Where a queue ends among its batch's entries. It starts where the one before it ends.
struct alignas(8) queue_bounds {
  u32 end;
  queue_traits traits;
};

inline constexpr std::size_t queue_table_bytes = queue_count * sizeof(queue_bounds);

/// What `batch_header::units` points to.
enum class unit_form : u8 {
  indices,  ///< nothing: the units are 0 to count - 1, and all have the header's need
  inlined,  ///< nothing: entries follow the task in the record
  listed,   ///< entries, as one queue
  binned,   ///< a `queue_bounds` for each queue, then sorted entries
  staged,   ///< a `need` for each unit, then the units at `staged_units_offset`; the device bins them
  raw,      ///< units in device memory; the device works out their needs and bins them
};

WARPLOOM_FN constexpr std::size_t staged_units_offset(std::size_t count) { return align_up(count * sizeof(need), 128); }

struct batch_flag {
  enum : u8 {
    ordered = 1,  ///< starts after all earlier batches
    urgent = 2,   ///< high priority
    sorted = 4,   ///< the device is to sort its units
    widths_differ = 8,
    self_contained = 16,  ///< its task does not spawn
  };
};

struct batch_header {
  u32 launch;  ///< the first launch that may run this batch
  u32 count;
  need most;  ///< each field is the largest over the units
  const std::byte* units;
  std::byte* scratch;  ///< device memory for binning there: see `binning_scratch`
  u8* marks;           ///< mapped; if not null, a unit sets its byte when it has finished
  u16 task_bytes;      ///< padded to 16
  u16 payload_bytes;
  u8 type;  ///< the task's position in the runtime's list
  unit_form form;
  u8 flags;
  u8 after_count;
};

inline constexpr u32 most_after = 4;

struct alignas(128) record {
  u32 after[most_after];  ///< sequence numbers of batches that must end first
  batch_header header;
  alignas(16) std::byte payload[448];  ///< the task, then any inlined entries
};
static_assert(sizeof(record) == 512 && offsetof(record, payload) == 64);

/// Device memory for a batch that is binned there.
struct binning_scratch {
  struct histogram {
    device_word<u32> counts[sort_keys];  ///< units with each key; after the count stage, where it starts in its queue
    alignas(128) queue_bounds table[queue_count];  ///< kept from the count stage for the run stage
  };
  struct alignas(8) placing {
    u32 key;
    u32 rank;  ///< among the units with that key
  };

  std::byte* base;
  std::size_t count;
  std::size_t stride;  ///< of an entry

  WARPLOOM_FN histogram& keys() const { return *reinterpret_cast<histogram*>(base); }
  WARPLOOM_FN std::byte* entries() const { return base + sizeof(histogram); }
  WARPLOOM_FN std::byte* unsorted() const { return entries() + count * stride; }
  WARPLOOM_FN placing* placings() const { return reinterpret_cast<placing*>(unsorted() + count * stride); }

  static std::size_t bytes(std::size_t count, std::size_t stride, bool sorted) {
    return sizeof(histogram) + count * (sorted ? 2 * stride + sizeof(placing) : stride);
  }
};

}  // namespace warploom::detail
