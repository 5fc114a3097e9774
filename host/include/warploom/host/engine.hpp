// The host side of a runtime. It knows tasks and units only as bytes.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <warploom/host/edge.hpp>
#include <warploom/host/error.hpp>
#include <warploom/host/platform.hpp>
#include <warploom/host/survey.hpp>

namespace warploom::detail {

class engine;
struct batch_state;

/// Device memory that is released once the batches submitted before its destruction have ended.
class allocation {
 public:
  allocation(std::shared_ptr<engine> owner, std::size_t bytes);
  ~allocation();
  allocation(const allocation&) = delete;
  allocation& operator=(const allocation&) = delete;

  std::byte* data() const { return data_; }
  engine& owner() const { return *owner_; }

 private:
  std::shared_ptr<engine> owner_;
  std::byte* data_;
  std::size_t bytes_;
};

struct task_bytes {
  const void* data;
  u32 size;
  u32 unit_size;
  u8 type;
  bool spawns;
  bool spills;
};

/// Units that the device can take as they are.
struct ready_units {
  unit_form form = unit_form::indices;
  u8 flags = 0;  ///< for units that the device bins: `unfinished` and `numbered`
  u32 count = 0;
  need most{0, 0, 1};
  const std::byte* data = nullptr;
  route way;
  width_ends widths{};                     ///< of a binned batch that may be dealt, if its widths differ
  const u32* count_on_device = nullptr;    ///< for raw units; `count` is then its bound
  std::optional<bundle_header> bundles{};  ///< if each of these units is a bundle
};

/// Units of which the host knows only a bound.
struct unmeasured_units {
  const void* data;  ///< null if each unit is its own index
  u32 count;
  demand most;
  const u32* count_on_device;
};

/// The device checks what this assumes.
ready_units guess_units(const geometry& limits, std::size_t byte_limit, bool spawns, const unmeasured_units& units);

struct plan_state {
  plan_state(std::shared_ptr<engine> owner, std::size_t bytes) : memory{std::move(owner), bytes} {}

  allocation memory;
  std::optional<allocation> narrow_units;
  ready_units units;
};

/// The state comes from the engine's pool, so it is declared last and destroyed first.
struct batch_handle {
  std::shared_ptr<engine> owner;
  std::shared_ptr<batch_state> state;

  batch_handle() = default;
  batch_handle(std::shared_ptr<engine> from, std::shared_ptr<batch_state> of)
      : owner{std::move(from)}, state{std::move(of)} {}
  batch_handle(const batch_handle&) = default;
  batch_handle(batch_handle&&) noexcept = default;
  batch_handle& operator=(batch_handle other) noexcept {
    owner.swap(other.owner);
    state.swap(other.state);
    return *this;
  }
};

struct submission {
  task_bytes task;
  stream_handle stream;
  bool wait_for_stream;
  bool ordered;
  bool high_priority;
  bool track_units;
  bool order_stream;
  std::size_t after_count;
  const batch_handle& (*after)(const void* context, std::size_t index);
  const void* after_context;
};

/// Every member may be called from any thread.
class engine : public std::enable_shared_from_this<engine> {
 public:
  static std::shared_ptr<engine> create(const kernel& code, const options& settings, const tuning& knobs);
  virtual ~engine() = default;

  virtual const runtime_info& info() const = 0;
  virtual const geometry& sizes() const = 0;

  virtual batch_handle submit(const submission& request, const host_units& units) = 0;
  virtual batch_handle submit(const submission& request, const ready_units& units) = 0;
  virtual batch_handle launch(const task_bytes& task, const host_units& units, stream_handle stream) = 0;
  /// `plan` holds the units' memory, or is null.
  virtual batch_handle launch(const task_bytes& task, const ready_units& units,
                              const std::shared_ptr<const plan_state>& plan, stream_handle stream) = 0;
  virtual std::shared_ptr<const plan_state> make_plan(const task_bytes& task, const host_units& units) = 0;
  virtual std::shared_ptr<const plan_state> make_graph(const task_bytes& task, const host_units& units,
                                                       std::span<const edge> edges, const graph_kernel& code) = 0;

  /// Waits for all earlier batches, and for the kernel to leave.
  virtual void park() = 0;
  /// Parks for good and gives back all that the handles do not need.
  virtual void shut_down() noexcept = 0;
  /// Says where the runtime now lies, which tells whether `exit` will destroy it.
  virtual void note_owner(const void* runtime) noexcept = 0;

  /// Whether the batch has ended within the time, or never can because the device has faulted.
  virtual bool await(batch_state& batch, std::chrono::nanoseconds timeout) = 0;
  /// For a batch that has ended: throws if it did not end well.
  virtual void check(batch_state& batch) = 0;
  virtual std::vector<failure> failures(batch_state& batch) = 0;
  virtual std::size_t progress(batch_state& batch) = 0;
  virtual bool unit_ready(batch_state& batch, std::size_t unit) = 0;
  virtual std::vector<running_unit> running(batch_state& batch) = 0;
  virtual void cancel(batch_state& batch) = 0;
  /// `callback` keeps the batch and this engine alive.
  virtual void on_done(const batch_state& batch, std::function<void()> callback) = 0;

  virtual std::byte* allocate(std::size_t bytes) = 0;
  virtual void release_later(std::byte* memory, std::size_t bytes) noexcept = 0;
  /// Copies from the host, or zeroes if `from` is null.
  virtual void fill(std::byte* device, const void* from, std::size_t bytes) = 0;
  /// Waits for earlier batches and for `stream`, then copies.
  virtual void download(void* to, const std::byte* device, std::size_t bytes, stream_handle stream) = 0;
};

/// `on_done`, for a batch that has no engine.
void call_back_at_once(std::function<void()> callback);

inline allocation::allocation(std::shared_ptr<engine> owner, std::size_t bytes)
    : owner_{std::move(owner)}, data_{bytes != 0 ? owner_->allocate(bytes) : nullptr}, bytes_{bytes} {}

inline allocation::~allocation() {
  if (data_ != nullptr) owner_->release_later(data_, bytes_);
}

}  // namespace warploom::detail
