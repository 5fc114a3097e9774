// Threads that each upload a request, run its units and download the reply.
#include <algorithm>
#include <future>

#include "bench/ordinary/row_job.hpp"
#include "bench/ordinary/row_runtime.hpp"
#include "bench/scenarios/sizes.hpp"
#include "bench/suites.hpp"

namespace warploom::bench {
namespace {

constexpr row_body service_body = row_body::distinct;
constexpr std::uint32_t request_rows = 64;

struct reply {
  std::uint32_t sums[request_rows];
  std::uint32_t totals[followed_rows];

  friend bool operator==(const reply&, const reply&) = default;
};

/// Uploaded in one copy, which also zeroes the reply. Only a launch reads the rows on the device.
struct request {
  reply answer;
  row rows[request_rows];
  std::uint32_t input[request_rows * most_row_words];
};

/// One thread's stream and memory.
class client {
 public:
  /// Takes the `index`th run of `request_rows` rows of `work`.
  client(const row_job& work, std::size_t index, bool followed) : followed_(followed) {
    const std::span<const row> rows = work.rows().subspan(index * request_rows, request_rows);
    request& sent = request_[0];
    sent.answer = {};
    for (std::uint32_t id = 0; id < request_rows; ++id) {
      sent.rows[id] = {id, rows[id].first - rows.front().first, rows[id].words};
      expected_.sums[id] = work.expected()[rows[id].id];
    }
    if (followed) std::copy_n(expected_.sums, followed_rows, expected_.totals);
    const std::uint32_t words = sent.rows[request_rows - 1].first + rows.back().words;
    std::copy_n(work.input().begin() + rows.front().first, words, sent.input);
    request_bytes_ = offsetof(request, input) + words * sizeof(std::uint32_t);

    request* const there = on_device_.data();
    const row_arrays data{.input = there->input, .sums = there->answer.sums};
    arguments_ = {data, there->rows, request_rows, std::ranges::max(rows, {}, &row::words).words};
  }

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] std::span<const row> rows() const { return request_[0].rows; }
  [[nodiscard]] const row_arguments& arguments() const { return arguments_; }

  /// Returns whether the reply was right. `run_units` queues them on the stream.
  [[nodiscard]] bool make_request(const std::function<void(const client&)>& run_units) const {
    reply* const answer = &on_device_.data()->answer;
    reply_[0] = {};
    copy(on_device_.data(), request_.data(), request_bytes_, cudaMemcpyHostToDevice);
    run_units(*this);
    if (followed_) enqueue_follower(answer->sums, answer->totals, stream());
    copy(reply_.data(), answer, sizeof(reply), cudaMemcpyDeviceToHost);
    stream_.synchronize();
    return reply_[0] == expected_;
  }

 private:
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
    WARPLOOM_APP_CUDA(cudaMemcpyAsync(to, from, bytes, kind, stream()));
  }

  bool followed_;
  app::cuda_stream stream_;
  app::pinned_array<request> request_{1};
  app::device_array<request> on_device_{1};
  app::pinned_array<reply> reply_{1};
  std::size_t request_bytes_ = 0;
  row_arguments arguments_{};
  reply expected_{};
};

/// All the clients, and how many right replies they have had.
class service final : public summed_work {
 public:
  service(std::uint64_t seed, bool followed) {
    constexpr std::uint32_t count = service_threads * request_rows;
    const row_job work(service_body, make_rows(row_sizes::lognormal, count, seed));
    for (std::size_t i = 0; i < service_threads; ++i) clients_.emplace_back(work, i, followed);
  }

  /// In one run, each client makes all its requests on a thread of its own.
  variant runner(std::string label, const std::function<void(const client&)>& run_units) {
    const auto make_requests = [run_units](const client* who) {
      std::uint32_t right = 0;
      for (std::uint32_t i = 0; i < requests_a_thread; ++i) {
        if (who->make_request(run_units)) ++right;
      }
      return right;
    };
    const auto launch = [this, make_requests] {
      std::vector<std::future<std::uint32_t>> threads;
      threads.reserve(clients_.size());
      for (const client& each : clients_) {
        threads.push_back(std::async(std::launch::async, make_requests, &each));
      }
      for (auto& each : threads) right_replies_ += each.get();
    };
    return {.label = std::move(label), .launch = launch};
  }

  void clear_sums() override { right_replies_ = 0; }
  bool has_run(std::uint32_t runs) override {
    const std::uint32_t requests = runs * service_threads * requests_a_thread;
    return right_replies_ == requests;
  }

 private:
  std::vector<client> clients_;
  std::uint32_t right_replies_ = 0;
};

/// `launch` is what the manual recommends for a batch within a stream.
outcome time_ours(const session& bench, service& work, bool submits) {
  row_runtime rt(service_body);
  const row_hints hints{.cost = bench.chosen().cost_hint};
  const auto run_units = [&](const client& who) {
    const submit_options how{.stream = who.stream(), .overlap = true, .order_stream = true};
    submits ? rt.submit(who.arguments().data, who.rows(), hints, how)
            : rt.launch(who.arguments().data, who.rows(), hints, who.stream());
  };
  return time_warploom(bench, work, mode::one_shot, work.runner("", run_units), [&] { rt.park(); });
}

outcome time_launches(const session& bench, service& work) {
  std::vector<variant> all;
  for (std::uint32_t warps = 1; warps <= most_warps_a_unit(service_body); warps *= 2) {
    const auto launch = [warps](const client& who) {
      row_launch{service_body, {.warps_a_unit = warps}, who.arguments()}.enqueue(who.stream());
    };
    all.push_back(work.runner("threads " + std::to_string(32 * warps), launch));
  }
  return time_rival(bench, work, mode::one_shot, all);
}

}  // namespace

void run_service(session& bench) {
  for (const bool followed : {false, true}) {
    std::optional<service> work;
    bench.run({followed ? "service/then-kernel" : "service/alone",
               {{warploom_method, [&] { return time_ours(bench, *work, /*submits=*/false); }},
                {order_stream_method, [&] { return time_ours(bench, *work, /*submits=*/true); }},
                {"launches", [&] { return time_launches(bench, *work); }}},
               [&] { work.emplace(bench.chosen().seed, followed); }});
  }
}

}  // namespace warploom::bench
