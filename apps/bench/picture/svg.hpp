#pragma once

#include <iomanip>
#include <ostream>
#include <sstream>
#include <string_view>

namespace warploom::bench {

/// The few shapes that the picture needs. Coordinates are pixels from the top left.
class svg {
 public:
  svg() { shapes_ << std::fixed << std::setprecision(1); }

  void box(double x, double y, double width, double height, std::string_view colour) {
    shapes_ << "<rect x='" << x << "' y='" << y << "' width='" << width << "' height='" << height << "' fill='"
            << colour << "'/>\n";
  }

  /// `anchor` is start, middle or end.
  void text(double x, double y, std::string_view words, std::string_view anchor = "start") {
    write_text(x, y, words, "text-anchor='" + std::string(anchor) + "'");
  }

  void heading(double x, double y, std::string_view words, int size) {
    write_text(x, y, words, "font-weight='bold' font-size='" + std::to_string(size) + "'");
  }

  /// The background is opaque, so that the picture reads the same on a dark page.
  void write(std::ostream& out, double width, double height) const {
    out << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width << "' height='" << height << "' viewBox='0 0 "
        << width << ' ' << height << "' font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#24292f'>\n"
        << "<rect width='100%' height='100%' fill='white'/>\n"
        << shapes_.str() << "</svg>\n";
  }

 private:
  void write_text(double x, double y, std::string_view words, const std::string& attributes) {
    shapes_ << "<text x='" << x << "' y='" << y << "' " << attributes << '>';
    for (const char letter : words) {
      if (letter == '<' || letter == '&') {
        shapes_ << "&#" << int{letter} << ';';
      } else {
        shapes_ << letter;
      }
    }
    shapes_ << "</text>\n";
  }

  std::ostringstream shapes_;
};

}  // namespace warploom::bench
