#include "bench/picture/drawing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "bench/picture/svg.hpp"
#include "bench/report/table.hpp"

namespace warploom::bench {
namespace {

constexpr double page_width = 960;
constexpr double margin = 20;

constexpr const char* strong_colour = "#1f6fb5";
constexpr const char* light_colour = "#9cc4e8";
constexpr const char* waste_colour = "#f6cfae";
constexpr const char* free_colour = "#eef0f2";
constexpr const char* rule_colour = "#57606a";

void key(svg& page, double x, double y, const char* colour, std::string_view meaning) {
  page.box(x, y - 10, 12, 12, colour);
  page.text(x + 17, y, meaning);
}

/// A step of 1, 2 or 5 times a power of ten that cuts `range` into at most twelve parts.
int tick_step(double range) {
  for (int power = 1;; power *= 10) {
    for (const int factor : {1, 2, 5}) {
      if (range <= 12.0 * factor * power) return factor * power;
    }
  }
}

/// Returns the y below what it drew, as does `draw_chart`.
double draw_arenas(svg& page, const arena_views& arenas, double y) {
  constexpr double left = margin + 48;
  constexpr double gap = 44;
  constexpr double height = 280;
  const double top = y + 72;
  const double bottom = top + height;
  const double both_us = arenas.warploom.total_us + arenas.max_size.total_us;
  const double per_us = (page_width - left - gap - margin) / both_us;
  const double per_byte = height / arenas.sm_bytes;

  page.heading(margin, y + 14, "One SM's shared memory over time", 16);
  page.text(margin, y + 34, "Workload " + arenas.workload + ". Each box is a unit. Both panels have the same scale.");
  key(page, page_width - 300, y + 34, strong_colour, "in use");
  key(page, page_width - 225, y + 34, waste_colour, "held, not used");
  key(page, page_width - 105, y + 34, free_colour, "free");
  for (std::uint32_t kb = 0; kb * 1024 <= arenas.sm_bytes; kb += 50) {
    page.text(left - 6, bottom - kb * 1024 * per_byte + 4, std::to_string(kb) + " KB", "end");
  }

  const auto panel = [&](double x, const std::string& title, const timeline& view) {
    page.heading(x, top - 9, title + ": " + figure(view.total_us) + " µs", 13);
    page.box(x, top, view.total_us * per_us, height, free_colour);
    for (const placed_unit& unit : view.units) {
      // A hairline between neighbours keeps them apart, but must not swallow the smallest.
      const auto inset = [](double size) { return std::max(size - 0.8, size * 0.6); };
      const auto slab = [&](std::uint32_t bytes, const char* colour) {
        const double size = inset(bytes * per_byte);
        page.box(x + unit.start_us * per_us, bottom - unit.offset * per_byte - size,
                 inset((unit.end_us - unit.start_us) * per_us), size, colour);
      };
      slab(unit.held_bytes, waste_colour);
      slab(unit.used_bytes, strong_colour);
    }
    for (int us = 0; us <= view.total_us; us += tick_step(both_us)) {
      page.box(x + us * per_us, bottom, 1, 4, rule_colour);
      page.text(x + us * per_us, bottom + 17, us == 0 ? "0 µs" : std::to_string(us), "middle");
    }
  };
  panel(left, "Warploom", arenas.warploom);
  panel(left + arenas.warploom.total_us * per_us + gap, "Max-size launch", arenas.max_size);
  return bottom + 20;
}

/// Warploom's speed-ups in one case, over the best rival and over the max-size launch. Zero where not measured.
std::array<double, 2> speed_ups(const report& results, const std::string& name) {
  const result* const ours = find_result(results.cases, name, warploom_method);
  const auto over = [&](const result* rival) { return ours && rival ? rival->p50_us / ours->p50_us : 0; };
  return {over(best_rival(results.cases, name)), over(find_result(results.cases, name, "max-size"))};
}

double draw_chart(svg& page, const report& results, double y) {
  const std::array<std::string, 2> modes{"replay", "one-shot"};
  std::vector<std::string> rows;
  double least = 1;
  double most = 2;
  for (const workload& load : standard_workloads()) {
    bool measured = false;
    for (const std::string& timing : modes) {
      for (const double ratio : speed_ups(results, timing + "/" + load.name())) {
        if (ratio == 0) continue;
        measured = true;
        least = std::min(least, ratio);
        most = std::max(most, ratio);
      }
    }
    if (measured) rows.push_back(load.name());
  }
  if (rows.empty()) return y;

  constexpr double left = margin + 150;
  constexpr double panel_width = (page_width - left - margin) / 2;
  constexpr double row_height = 27;
  constexpr double bar_height = 11;
  const double per_octave = (panel_width - 64) / std::log2(most / least);
  const double top = y + 92;

  page.heading(margin, y + 36, "Warploom's speed-up", 16);
  page.text(margin, y + 56,
            "Median time from submission to completion. Log scale; left of the line Warploom is slower.");
  key(page, page_width - 340, y + 56, strong_colour, "over the best rival");
  key(page, page_width - 195, y + 56, light_colour, "over the max-size launch");
  for (std::size_t row = 0; row < rows.size(); ++row)
    page.text(left - 12, top + row * row_height + 16, rows[row], "end");

  for (std::size_t panel = 0; panel < modes.size(); ++panel) {
    const double parity = left + panel * panel_width - std::log2(least) * per_octave;
    page.heading(parity, top - 9, modes[panel], 13);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::array ratios = speed_ups(results, modes[panel] + "/" + rows[row]);
      for (std::size_t bar = 0; bar < ratios.size(); ++bar) {
        if (ratios[bar] == 0) continue;
        const double length = std::log2(ratios[bar]) * per_octave;
        const double bar_top = top + row * row_height + bar * (bar_height + 1);
        const char* const colour = bar == 0 ? strong_colour : light_colour;
        page.box(parity + std::min(length, 0.0), bar_top, std::abs(length), bar_height, colour);
        page.text(parity + std::max(length, 0.0) + 5, bar_top + 10, figure(ratios[bar]) + "×");
      }
    }
    page.box(parity - 0.5, top - 3, 1, rows.size() * row_height + 2, rule_colour);
  }
  return top + rows.size() * row_height;
}

}  // namespace

void draw_picture(const arena_views& arenas, const report& results, std::ostream& out) {
  svg page;
  const double y = draw_chart(page, results, draw_arenas(page, arenas, margin));
  page.text(page_width - margin, y + 20, results.gpu + ", commit " + results.commit, "end");
  page.write(out, page_width, y + 34);
}

}  // namespace warploom::bench
