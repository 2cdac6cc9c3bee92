#include "testing/process/trace_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/stream_parser.hpp>
#include <filesystem>
#include <memory_resource>
#include <numeric>

#include "support/text.hpp"
#include "testing/process/json_matching.hpp"
#include "testing/process/trace_decoder.hpp"

namespace vervet::testing::process {
namespace {

namespace json = boost::json;

/// Boost.JSON has its own kind of memory resource. Its monotonic one gives blocks back with the wrong size.
class BudgetedMemory final : public json::memory_resource {
 public:
  explicit BudgetedMemory(MemoryBudget& budget) : arena_(&budget) {}

 private:
  void* do_allocate(size_t bytes, size_t alignment) override { return arena_.allocate(bytes, alignment); }
  void do_deallocate(void*, size_t, size_t) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::pmr::monotonic_buffer_resource arena_;
};

json::value parse_file(const std::string& path, const json::storage_ptr& storage, const Budget& budget) {
  constexpr size_t chunk = size_t{1} << 20;
  const SourceFile file(path, read_file(path));
  const std::string_view text = file.text();
  json::parse_options options;
  options.max_depth = deepest_json;
  json::stream_parser parser({}, options);
  parser.reset(storage);
  json::error_code error;
  uint32_t offset = 0;
  while (!error && offset < text.size()) {
    budget.throw_if_stopped();
    offset += static_cast<uint32_t>(parser.write(text.substr(offset, chunk), error));
  }
  if (!error) parser.finish(error);
  if (error) throw InputError(Span{&file, offset, offset}, "this is not JSON: " + error.message());
  return parser.release();
}

bool is_trace(const json::value& value) {
  const json::value* steps = field(value, "steps");
  return steps != nullptr && steps->is_array() && field(value, "start") != nullptr;
}

/// An item of a list of traces that is itself none is added as an empty trace, so that the decoder refuses it.
void find_traces(const json::value& value, std::vector<SavedSteps>& traces) {
  if (is_trace(value)) {
    traces.push_back({field(value, "start")});
    for (const json::value& step : field(value, "steps")->get_array()) traces.back().push_back(&step);
  } else if (value.is_array()) {
    const bool is_list_of_traces = std::ranges::any_of(value.get_array(), is_trace);
    for (const json::value& item : value.get_array()) {
      const size_t before = traces.size();
      find_traces(item, traces);
      if (is_list_of_traces && traces.size() == before) traces.emplace_back();
    }
  } else if (value.is_object()) {
    for (const auto& entry : value.get_object()) {
      if (entry.key() != "expected" && entry.key() != "actual") find_traces(entry.value(), traces);
    }
  }
}

/// The report on a folder has traces of many models. Those of the model's own file must fit it, and so must those that
/// use its names, as the traces of a spec that imports it do.
std::vector<SavedSteps> traces_for(const TraceDecoder& decoder, const std::string& model, const json::array& files,
                                   std::vector<std::string>& passed_over) {
  std::vector<SavedSteps> chosen;
  for (const json::value& entry : files) {
    std::vector<SavedSteps> traces;
    find_traces(entry, traces);
    const std::string name = text_field(entry, "file");
    std::error_code missing;
    if (std::filesystem::equivalent(name, model, missing) ||
        std::ranges::all_of(traces, [&](const SavedSteps& trace) { return decoder.knows(trace); })) {
      chosen.insert(chosen.end(), traces.begin(), traces.end());
    } else {
      passed_over.push_back(name);
    }
  }
  return chosen;
}

/// Whether the file is a report of `check` that says it was made under other -D values. Its counterexamples are then
/// known to be runs of another model, such as one with a fault switched on.
bool is_check_of_other_constants(const json::value& file, const ModelOrigin& origin) {
  const json::value* conditions = field(file, "conditions");
  if (conditions == nullptr || (field(file, "properties") == nullptr && field(file, "files") == nullptr)) return false;
  json::object ours;
  for (const auto& [name, value] : origin.defines) ours[name] = value;
  const json::value* theirs = field(*conditions, "defines");
  return theirs != nullptr ? *theirs != ours : !ours.empty();
}

}  // namespace

int64_t common_wait(const std::string& path, Limits limits) {
  // A pipe can be read only once.
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return 0;
  if (read_file(path).find("\"elapse\"") == std::string::npos) return 0;
  limits.on_progress = nullptr;
  Budget budget(std::move(limits));
  BudgetedMemory memory(budget.memory());
  json::monotonic_resource storage(1024, &memory);
  const json::value file = parse_file(path, &storage, budget);
  std::vector<SavedSteps> traces;
  find_traces(file, traces);
  int64_t divisor = 0;
  for (const SavedSteps& trace : traces) {
    for (const json::value* step : trace) divisor = std::gcd(divisor, wait_in(*step).value_or(0));
  }
  return divisor;
}

SavedSuite read_saved_suite(const std::string& path, const System& system, ConcreteValues& concrete, bool adopts_seed,
                            Budget& budget) {
  BudgetedMemory memory(budget.memory());
  const json::value file = parse_file(path, &memory, budget);
  const json::value* walks = field(file, "walks");
  if (walks == nullptr || !walks->is_array() || !std::ranges::all_of(walks->get_array(), is_trace))
    throw InputError(Location{path}, "this is no suite of walks", "give a file that 'vervet walk --format json' wrote");
  SavedSuite saved;
  if (const json::value* seed = field(file, "seed")) {
    json::error_code error;
    if (const auto number = seed->to_number<uint64_t>(error); !error) saved.seed = number;
  }
  if (adopts_seed && saved.seed)
    concrete = ConcreteValues(*saved.seed, {concrete.types().begin(), concrete.types().end()});
  std::vector<SavedSteps> traces;
  find_traces(*walks, traces);
  TraceDecoder decoder(path, system, {}, budget);
  SavedValues named;
  for (size_t i = 0; i < traces.size() && !concrete.types().empty(); ++i) decoder.gather_values(traces[i], named);
  named.put_into(concrete);
  decoder.expect(&concrete, TraceDecoder::Checking::Nothing);
  for (const SavedSteps& trace : traces) {
    try {
      saved.walks.push_back({decoder.read(trace, "")});
    } catch (const InputError& error) {
      saved.walks.push_back({.problem = error.what()});
    }
  }
  return saved;
}

SavedRuns read_saved_runs(const std::string& path, const System& system, ConcreteValues& concrete,
                          const ModelOrigin& origin, Budget& budget, std::span<const Observable> observables) {
  BudgetedMemory memory(budget.memory());
  const json::value file = parse_file(path, &memory, budget);
  TraceDecoder decoder(path, system, observables, budget);
  std::vector<std::string> passed_over;
  std::vector<SavedSteps> traces;
  if (const json::value* files = field(file, "files"); files != nullptr && files->is_array()) {
    traces = traces_for(decoder, origin.file, files->get_array(), passed_over);
  } else {
    find_traces(file, traces);
  }
  if (traces.empty() && !passed_over.empty()) {
    throw InputError(Location{path}, "there is no trace of this model in this file",
                     "it has traces of " + in_words(passed_over));
  }
  if (traces.empty()) {
    throw InputError(Location{path}, "there is no trace in this file",
                     "give a trace, or a JSON report of check, walk or test that has one");
  }
  if (const auto broken = std::ranges::find_if(traces, &SavedSteps::empty); broken != traces.end()) {
    throw InputError(Location{path},
                     fmt::format(R"(trace {} needs a "start", and a list of "steps")", broken - traces.begin() + 1));
  }
  SavedValues named;
  for (const SymmetricType* symmetric_type : concrete.types()) {
    const json::value* all = field(file, "values");
    const json::value* own = all != nullptr ? field(*all, symmetric_type->name) : nullptr;
    if (own == nullptr || !own->is_array()) continue;
    for (const json::value& value : own->get_array()) named.add(*symmetric_type, value);
  }
  for (size_t i = 0; i < traces.size() && !concrete.types().empty(); ++i) decoder.gather_values(traces[i], named);
  // Only walks and tests have a seed, and concrete values. A trace on its own may be of either kind.
  const bool are_concrete = field(file, "seed") != nullptr || (field(file, "start") != nullptr && !named.are_indices);
  if (are_concrete) named.put_into(concrete);

  SavedRuns saved;
  for (const testgen::Cover cover : {testgen::Cover::Branches, testgen::Cover::Mutants, testgen::Cover::Refusals}) {
    if (field(file, "walks") != nullptr && text_field(file, "cover") == to_string(cover)) saved.cover = cover;
  }
  if (!passed_over.empty())
    saved.warnings.push_back("the traces of other models are left out: " + in_words(passed_over));
  using enum TraceDecoder::Checking;
  const bool may_be_of_a_spec = field(file, "result") != nullptr && field(file, "seed") == nullptr;
  TraceDecoder::Checking checking = may_be_of_a_spec ? SharedVariables : Everything;
  if (is_check_of_other_constants(file, origin)) {
    saved.warnings.emplace_back(
        "this check had other -D values, so its states are not this model's; its steps are replayed");
    checking = Nothing;
  }
  decoder.expect(are_concrete ? &concrete : nullptr, checking);
  for (const SavedSteps& trace : traces) {
    const std::string label = traces.size() > 1 ? fmt::format("trace {}, ", saved.runs.size() + 1) : "";
    saved.runs.push_back(decoder.read(trace, label));
  }
  return saved;
}

}  // namespace vervet::testing::process
