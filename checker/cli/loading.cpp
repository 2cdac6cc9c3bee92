#include "cli/loading.hpp"

#include "cli/console.hpp"
#include "frontend/front_end.hpp"

namespace vervet::cli {

Options model_options() {
  constexpr uint64_t largest_bound = 1'000'000'000;
  return {{"define,D", defines(&Arguments::defines), "replace the value of a constant"},
          {"start-element", text(&Arguments::start_element, "NAME"), "in a drawing, the vertex or edge to start at"},
          {"bound", number(&Arguments::bound, 0, largest_bound),
           "in a drawing, how far from zero a counter may go (default: a little past its constants)"}};
}

ir::LoadOptions request_for(std::vector<std::string> paths, const Arguments& arguments) {
  ir::LoadOptions options{.paths = std::move(paths),
                          .defines = arguments.defines,
                          .view = arguments.view.value_or(""),
                          .evaluator = codegen::evaluator_within(limits_from(arguments)),
                          .excused = arguments.excused};
  if (arguments.start_element) {
    frontend::require_option("start-element", arguments.files);
    options.format_options["start-element"] = *arguments.start_element;
  }
  if (arguments.bound) {
    frontend::require_option("bound", arguments.files);
    options.bound = static_cast<int64_t>(*arguments.bound);
  }
  return options;
}

std::unique_ptr<ir::Model> load_model(const ir::LoadOptions& options) {
  std::unique_ptr<ir::Model> model = frontend::load(options);
  for (const Diagnostic& warning : model->warnings) print_warning(warning);
  return model;
}

}  // namespace vervet::cli
