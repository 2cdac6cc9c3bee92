#include <fmt/core.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <cmath>
#include <iostream>

#include "cli/checking.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "cli/reporting.hpp"
#include "cli/spec_files.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "support/text.hpp"
#include "verify/mutation/mutate.hpp"

namespace vervet::cli {
namespace {

namespace json = boost::json;

/// Rounded down, so that 100 means all.
std::string rounded_score(double score) { return fmt::format("{}", std::floor(score * 10) / 10); }

void list_mutants(std::ostream& out, const MutationResult& result, Fate fate, const std::string& title,
                  Palette palette) {
  if (result.count(fate) == 0) return;
  out << title << '\n';
  for (const Mutant& mutant : result.mutants) {
    if (mutant.fate != fate) continue;
    out << "  " << palette.bold(printable(to_string(mutant.mutation.span.location()))) << "  "
        << printable(mutant.mutation.change)
        << palette.dim(mutant.reason.empty() ? "" : printable("  (" + mutant.reason + ")")) << '\n';
  }
  out << '\n';
}

void write_mutation_text(std::ostream& out, const MutationResult& result, std::optional<double> least,
                         Palette palette) {
  if (result.was_refused()) {
    write_text(out, *result.original, result.baseline, palette);
    out << "nothing was mutated: the model must pass its check first\n";
    return;
  }
  list_mutants(out, result, Fate::Equivalent, palette.dim("equivalent: these behave exactly like the model"), palette);
  list_mutants(out, result, Fate::Undecided, palette.as(Result::Incomplete, "undecided"), palette);
  list_mutants(out, result, Fate::Survived, palette.as(Result::Violated, "survived") + ": no property catches these",
               palette);
  if (!result.caught_nothing.empty()) out << "caught nothing: " << printable(join(result.caught_nothing)) << '\n';
  for (const PropertyResult& property : result.baseline.properties) {
    if (property.outcome() == Result::Vacuous)
      out << printable(fmt::format("vacuous: {}: {}", property.heading.name, join(notes_of(property.verdict)))) << '\n';
  }
  out << fmt::format("{}: {} killed, {} survived, {} equivalent, {} undecided, {:.2f} s\n",
                     counted(result.mutants.size(), "mutant"), with_commas(result.count(Fate::Killed)),
                     with_commas(result.count(Fate::Survived)), with_commas(result.count(Fate::Equivalent)),
                     with_commas(result.count(Fate::Undecided)), result.seconds);
  const Result verdict = result.result(least);
  if (least || verdict != Result::Holds) out << palette.as(verdict, to_string(verdict)) << ": ";
  if (!result.score()) {
    out << "no mutant behaves differently, so there is no score\n";
    return;
  }
  out << fmt::format("the score is {}{}%{}\n", result.count(Fate::Undecided) > 0 ? "at least " : "",
                     rounded_score(*result.score()), least ? fmt::format("; the least allowed is {}%", *least) : "");
}

json::array mutants_to_json(const MutationResult& result, Fate fate) {
  json::array mutants;
  for (const Mutant& mutant : result.mutants) {
    if (mutant.fate != fate) continue;
    const Mutation& mutation = mutant.mutation;
    const Location where = mutation.span.location();
    json::object entry{{"file", json_text(where.file)},    {"line", where.line},
                       {"column", where.column},           {"change", mutation.change},
                       {"original", mutation.span.text()}, {"replacement", mutation.text}};
    if (!mutant.reason.empty()) entry[fate == Fate::Killed ? "by" : "reason"] = json_text(mutant.reason);
    mutants.push_back(std::move(entry));
  }
  return mutants;
}

void write_mutation_json(std::ostream& out, const MutationResult& result, std::optional<double> least) {
  write_open_object(out, {{"result", to_string(result.result(least))},
                          {"mutants", result.mutants.size()},
                          {"killed", result.count(Fate::Killed)},
                          {"equivalent", result.count(Fate::Equivalent)},
                          {"undecided", result.count(Fate::Undecided)},
                          {"caught_nothing", texts_to_json(result.caught_nothing)}});
  out << fmt::format(",\"score\":{},\"seconds\":{:.4f}", result.score() ? rounded_score(*result.score()) : "null",
                     result.seconds);
  for (const auto& [key, fate] : {std::pair{"survivors", Fate::Survived},
                                  {"undecided_mutants", Fate::Undecided},
                                  {"equivalent_mutants", Fate::Equivalent},
                                  {"killed_mutants", Fate::Killed}}) {
    out << ",\n\"" << key << "\":" << mutants_to_json(result, fate);
  }
  if (result.was_refused()) write_json(out << ",\n\"check\":", *result.original, result.baseline);
  out << "}\n";
}

/// A line now and then, on runs that are long enough to wonder about.
std::function<void(size_t, size_t)> progress_lines() {
  using Clock = std::chrono::steady_clock;
  return [last = Clock::now()](size_t done, size_t all) mutable {
    if (Clock::now() - last < std::chrono::seconds(10)) return;
    last = Clock::now();
    clear_progress();
    std::cerr << fmt::format("mutating: {} of {}\n", with_commas(done), counted(all, "mutant"));
  };
}

int run_mutate(const Arguments& arguments) {
  if (std::ranges::any_of(arguments.files, is_folder))
    throw InputError("mutate takes one file, not a folder", "run it once for each spec");
  const Output output(arguments);
  const std::optional<double> least = arguments.min_score;
  const MutateOptions options{.check = {.threads = threads_from(arguments),
                                        .only = arguments.properties,
                                        .deadlock = arguments.deadlock,
                                        .limits = limits_from(arguments)},
                              .mutant_timeout = arguments.mutant_timeout,
                              .on_progress = progress_lines()};
  const std::shared_ptr<ir::Model> model = load_model(request_for(arguments.files, arguments));
  const MutationResult result = mutate(model, options);
  write_text_or_data(
      arguments, output, [&](std::ostream& out, Palette palette) { write_mutation_text(out, result, least, palette); },
      [&](std::ostream& out) { write_mutation_json(out, result, least); });
  return exit_code(result.result(least));
}

}  // namespace

Command mutate_command() {
  return {"mutate",
          "FILE",
          "plant small faults, and list those that no property catches",
          {"vervet mutate specs/microwave.vet", "vervet mutate specs/microwave.vet --min-score 100 --format json"},
          joined({{format_option({Format::Text, Format::Json}, "the form of the report"),
                   output_option(),
                   {"min-score", percentage(&Arguments::min_score), "fail unless this share of the mutants is killed"},
                   {"property", names(&Arguments::properties), "use only this property; may be given again"},
                   deadlock_option(),
                   threads_option(),
                   {"mutant-timeout", seconds(&Arguments::mutant_timeout), "leave a mutant undecided after this long"}},
                  limit_options(),
                  model_options()}),
          run_mutate};
}

}  // namespace vervet::cli
