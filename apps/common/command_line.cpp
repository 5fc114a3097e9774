#include "common/command_line.hpp"

#include <CLI/CLI.hpp>

#include <charconv>
#include <cstdio>
#include <iostream>
#include <sstream>

namespace warploom::app {
namespace {

/// Stricter than CLI11's own conversion, which reads 010 as octal and wraps -1 into an unsigned number.
template <class Number>
bool parse_number(const std::string& text, Number& value) {
  const char* const end = text.c_str() + text.size();
  const auto [stop, problem] = std::from_chars(text.c_str() + (text.starts_with('+') ? 1 : 0), end, value);
  return problem == std::errc{} && stop == end;
}

template <class Number>
std::string to_text(Number value) {
  std::ostringstream text;
  text.precision(15);
  text << value;
  return text.str();
}

}  // namespace

struct command_line::parser : CLI::App {
  using CLI::App::App;
};

command_line::command_line(std::string program, std::string description)
    : parser_(std::make_unique<parser>(std::move(description), std::move(program))) {
  parser_->set_version_flag("--version", parser_->get_name() + " " WARPLOOM_APP_VERSION, "Print the version and exit");
  parser_->get_formatter()->column_width(34);
}

command_line::command_line(std::string program, std::string description, common_options& common)
    : command_line(std::move(program), std::move(description)) {
  const auto set_backend = [&common](const CLI::results_t& words) {
    if (words[0] != "cuda" && words[0] != "cpu") throw usage_error("--backend must be cuda or cpu, not " + words[0]);
    common.backend = words[0] == "cuda" ? backend_choice::cuda : backend_choice::cpu;
    return true;
  };
  parser_->add_option("--backend", set_backend, "Where to run (default: the GPU if there is one)")
      ->type_name("cuda|cpu");
  parser_->add_option("-o,--output", common.output, "Write the result to this file")->type_name("FILE");
  flag("--compare", common.compare, "Time the rivals too, and check that they agree");
}

command_line::~command_line() = default;

void command_line::option(const std::string& name, std::string& value, const std::string& help) {
  parser_->add_option(name, value, help)->capture_default_str();
}

void command_line::option(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  parser_->add_option(name, values, help);
}

void command_line::add_number(const std::string& name, number_pointer value, const std::string& help) {
  const auto add = [&]<class Number>(Number* number) {
    const auto set = [number, name](const CLI::results_t& words) {
      if (parse_number(words[0], *number)) return true;
      const char* const kind = std::is_floating_point_v<Number> ? "a number"
                               : std::is_signed_v<Number>       ? "a whole number"
                                                                : "a whole number of 0 or more";
      throw usage_error(name + " needs " + kind + " that is not too large, not '" + words[0] + "'");
    };
    parser_->add_option(name, set, help)->type_name("NUMBER")->default_str(to_text(*number));
  };
  std::visit(add, value);
}

void command_line::limit(const std::string& name, double least, double most) {
  parser_->get_option(name)->check([least, most](const std::string& word) -> std::string {
    double value = 0;
    if (parse_number(word, value) && value >= least && value <= most) return {};
    return "'" + word + "' is not a number from " + to_text(least) + " to " + to_text(most);
  });
}

void command_line::flag(const std::string& name, bool& value, const std::string& help) {
  parser_->add_flag(name, value, help);
}

void command_line::choice(const std::string& name, std::string& value, std::vector<std::string> allowed,
                          const std::string& help) {
  parser_->add_option(name, value, help)->check(CLI::IsMember(std::move(allowed)))->capture_default_str();
}

void command_line::byte_size(const std::string& name, std::uint64_t& value, const std::string& help) {
  parser_->add_option(name, value, help)
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->check([](const std::string& bytes) {
        // A negative size has wrapped around by now.
        std::int64_t size = 0;
        return std::string(parse_number(bytes, size) && size >= 0 ? "" : "the size is negative or too large");
      })
      ->type_name("SIZE");
}

bool command_line::given(const std::string& name) const { return parser_->count(name) > 0; }

void command_line::refuse(std::initializer_list<const char*> names, const std::string& reason) const {
  for (const char* name : names) {
    if (given(name)) throw usage_error(name + (' ' + reason));
  }
}

int command_line::run(int argc, const char* const* argv, const std::function<void()>& body) noexcept {
  const auto fail = [this](int code, const char* message) {
    std::fprintf(stderr, "%s: %s%s\n", parser_->get_name().c_str(), message, code == exit_usage ? " (see --help)" : "");
    return code;
  };
  try {
    try {
      parser_->parse(argc, argv);
      body();
    } catch (const CLI::Success& help_or_version) {
      parser_->exit(help_or_version);
    }
    if (!std::cout.flush() || std::ferror(stdout) != 0) return fail(exit_failed, "cannot write to standard output");
    return 0;
  } catch (const CLI::ParseError& problem) {
    return fail(exit_usage, problem.what());
  } catch (const usage_error& problem) {
    return fail(exit_usage, problem.what());
  } catch (const std::bad_alloc&) {
    return fail(exit_failed, "out of memory");
  } catch (const std::exception& problem) {
    return fail(exit_failed, problem.what());
  }
}

}  // namespace warploom::app
