// The generated input and the plain reference. Any element can be generated on its own, so checking needs no copy.
#pragma once

#include <cstdint>
#include <span>

namespace warploom::stream {

/// Element `index` of the input: uniformly random from the dark level to full scale.
float reading(std::uint64_t index, std::uint64_t seed);

/// Fills `values` with the first readings, on all cores.
void generate_readings(std::span<float> values, std::uint64_t seed);

/// One reading through all the stages.
float reference_result(float raw);

/// Throws std::runtime_error, naming the element, unless `results` agrees with the reference. Of an array longer than
/// `most_checks` it checks about that many elements, evenly spread and with the last among them.
void check_results(std::span<const float> results, std::uint64_t seed, std::uint64_t most_checks);

}  // namespace warploom::stream
