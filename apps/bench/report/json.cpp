#include "bench/report/json.hpp"

#include <nlohmann/json.hpp>

#include <ostream>
#include <stdexcept>

#include "io/input/read_text.hpp"

namespace warploom::bench {
namespace {

using json = nlohmann::ordered_json;

json encode(const result& each) {
  json object = {{"name", each.name},
                 {"method", each.method},
                 {"p50_us", each.p50_us},
                 {"p99_us", each.p99_us},
                 {"verified", each.verified}};
  if (!each.variant.empty()) object["variant"] = each.variant;
  if (each.memory_bytes != 0) object["memory_bytes"] = each.memory_bytes;
  if (each.max_us != 0) object["max_us"] = each.max_us;
  return object;
}

result decode(const json& object) {
  result each{.name = object.at("name").get<std::string>(),
              .method = object.at("method").get<std::string>(),
              .p50_us = object.at("p50_us").get<double>(),
              .p99_us = object.at("p99_us").get<double>(),
              .verified = object.at("verified").get<bool>(),
              .variant = object.value("variant", ""),
              .memory_bytes = object.value("memory_bytes", std::uint64_t{0}),
              .max_us = object.value("max_us", 0.0)};
  if (each.verified && each.p50_us <= 0) throw std::runtime_error("the time of " + each.name + " is not positive");
  return each;
}

}  // namespace

void write_json(const report& results, std::ostream& out) {
  json document = {{"gpu", results.gpu},
                   {"commit", results.commit},
                   {"seed", results.seed},
                   {"cost_hint", results.cost_hint},
                   {"cases", json::array()}};
  for (const result& each : results.cases) document["cases"].push_back(encode(each));
  out << document.dump(1) << '\n';
}

report read_json(const std::string& path) {
  try {
    const json document = json::parse(io::read_text(path));
    report results{.gpu = document.at("gpu").get<std::string>(),
                   .commit = document.at("commit").get<std::string>(),
                   .seed = document.value("seed", std::uint64_t{0}),
                   .cost_hint = document.value("cost_hint", true)};
    for (const json& each : document.at("cases")) results.cases.push_back(decode(each));
    return results;
  } catch (const io::input_error& problem) {
    throw std::runtime_error(std::string("cannot read ") + problem.what());
  } catch (const std::exception& problem) {
    throw std::runtime_error(io::input_name(path) + " is not a benchmark result: " + problem.what());
  }
}

}  // namespace warploom::bench
