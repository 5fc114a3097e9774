#include "common/progress_bar.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace warploom::app {
namespace {

constexpr std::chrono::milliseconds first_draw_delay{300};
constexpr std::chrono::milliseconds redraw_interval{100};
constexpr std::size_t bar_width = 30;

}  // namespace

progress_bar::progress_bar(std::string label, std::uint64_t total)
    : label_(std::move(label)),
      total_(total),
      on_terminal_(::isatty(STDERR_FILENO) != 0),
      next_draw_(std::chrono::steady_clock::now() + first_draw_delay) {}

progress_bar::~progress_bar() {
  if (drawn_) std::fputs("\r\033[K", stderr);
}

void progress_bar::update(std::uint64_t done) {
  if (!on_terminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + redraw_interval;
  drawn_ = true;
  std::fprintf(stderr, "\r%s\033[K", render(done).c_str());
}

std::string progress_bar::render(std::uint64_t done) const {
  done = std::min(done, total_);
  const double fraction = total_ == 0 ? 1.0 : static_cast<double>(done) / static_cast<double>(total_);
  const auto filled = static_cast<std::size_t>(fraction * bar_width);
  const std::string percent = std::to_string(static_cast<int>(fraction * 100));
  return label_ + " [" + std::string(filled, '#') + std::string(bar_width - filled, '-') + "]" +
         std::string(4 - percent.size(), ' ') + percent + "% " + std::to_string(done) + "/" + std::to_string(total_);
}

}  // namespace warploom::app
