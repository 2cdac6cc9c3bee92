#include "cli/loading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/console.hpp"
#include "frontend/graphwalker/load.hpp"
#include "frontend/murphi/load.hpp"
#include "frontend/vet/load.hpp"

namespace vervet::cli {

Options model_options() {
  constexpr uint64_t largest_bound = 1'000'000'000;
  return {{"define,D", defines(&Arguments::defines), "replace the value of a constant"},
          {"start-element", text(&Arguments::start_element, "NAME"), "in a drawing, the vertex or edge to start at"},
          {"bound", number(&Arguments::bound, 0, largest_bound),
           "in a drawing, how far from zero a counter may go (default: a little past its constants)"}};
}

ir::LoadOptions request_for(std::vector<std::string> paths, const Arguments& arguments) {
  if ((arguments.start_element || arguments.bound) && std::ranges::none_of(arguments.files, graphwalker::is_drawing)) {
    throw InputError(fmt::format("--{} is for GraphWalker drawings, and none is named",
                                 arguments.start_element ? "start-element" : "bound"));
  }
  ir::LoadOptions request{.paths = std::move(paths),
                          .defines = arguments.defines,
                          .view = arguments.view.value_or(""),
                          .evaluator = codegen::evaluate};
  request.start_element = arguments.start_element.value_or("");
  if (arguments.bound) request.bound = static_cast<int64_t>(*arguments.bound);
  return request;
}

std::unique_ptr<ir::Model> load_model(const ir::LoadOptions& request) {
  if (request.paths.empty()) throw InputError("no model is named", "give a .vet, .m, .json or .graphml file");
  const std::filesystem::path ending = std::filesystem::path(request.paths[0]).extension();
  const bool is_drawing = graphwalker::is_drawing(request.paths[0]);
  if (request.paths.size() > 1 && !is_drawing)
    throw InputError(fmt::format("expected one model, and found {}", request.paths.size()));
  std::unique_ptr<ir::Model> model = is_drawing                         ? graphwalker::load(request)
                                     : ending == ".m" || ending == ".M" ? murphi::load(request)
                                                                        : vet::load(request);
  for (const Diagnostic& warning : model->warnings) print_warning(warning);
  return model;
}

std::unique_ptr<codegen::NativeSystem> load_bounded_drawing(const Arguments& arguments, int64_t bound,
                                                            bool may_cap_counters) {
  ir::LoadOptions request = request_for(arguments.files, arguments);
  request.bound = bound;
  request.may_cap_counters = may_cap_counters;
  std::unique_ptr<ir::Model> model = graphwalker::load(request);
  ir::keep_only_the_machine(*model);
  return codegen::compile(std::move(model));
}

std::unique_ptr<codegen::NativeSystem> load_unbounded_drawing(const Arguments& arguments) {
  return load_bounded_drawing(arguments, int64_t{1} << 53, false);
}

std::unique_ptr<codegen::NativeSystem> load_machine(const Arguments& arguments, bool may_cap_counters) {
  ir::LoadOptions request = request_for(arguments.files, arguments);
  request.for_walks = true;
  request.may_cap_counters = may_cap_counters;
  std::unique_ptr<ir::Model> model = load_model(request);
  ir::keep_only_the_machine(*model);
  return codegen::compile(std::move(model));
}

}  // namespace vervet::cli
