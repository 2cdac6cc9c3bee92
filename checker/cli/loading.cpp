#include "cli/loading.hpp"

#include "cli/console.hpp"
#include "frontend/front_end.hpp"
#include "testing/model_file/machine.hpp"

namespace vervet::cli {

Options model_options() {
  constexpr uint64_t largest_bound = 1'000'000'000;
  return {{"define,D", defines(&Arguments::defines), "replace the value of a constant"},
          {"start-element", text(&Arguments::start_element, "NAME"), "in a drawing, the vertex or edge to start at"},
          {"bound", number(&Arguments::bound, 0, largest_bound),
           "in a drawing, how far from zero a counter may go (default: a little past its constants)"}};
}

ir::LoadOptions request_for(std::vector<std::string> paths, const Arguments& arguments) {
  return model_file::load_options(std::move(paths), arguments, limits_from(arguments));
}

std::unique_ptr<ir::Model> load_model(const ir::LoadOptions& options) {
  std::unique_ptr<ir::Model> model = frontend::load(options);
  for (const Diagnostic& warning : model->warnings) print_warning(warning);
  return model;
}

}  // namespace vervet::cli
