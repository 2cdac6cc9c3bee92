// The second pass: it finds what each name means, and checks types. An editor needs no more than this pass.
//
// A type can depend on a value, as `0..N-1` does, and on the bounds of an integer, as `{i + 1}` does. So that constants
// are folded and bounded in one way only, this pass lowers the terms that it must know more of, and each `def`.
#pragma once

#include <deque>
#include <memory>

#include "frontend/vet/program.hpp"
#include "frontend/vet/resolve/sources.hpp"
#include "frontend/vet/resolve/symbols.hpp"
#include "ir/load_options.hpp"

namespace vervet::vet {

class Refiner;

struct Resolution {
  /// Owns the sources, types, variables and functions that the rest point to.
  std::unique_ptr<ir::Model> model = std::make_unique<ir::Model>();
  std::deque<SyntaxTree> trees;
  SymbolTable symbols;
  /// It can be lowered only if `errors` has not failed.
  Program program;
  ErrorLog errors;
};

/// Parses and checks the files of `options` and their imports. Errors are left in the result, and never thrown.
/// The options need no evaluator. Without one, whatever needs a constant that does not fold is left unchecked, and
/// `errors` fails with no diagnostic for it.
Resolution resolve(const ir::LoadOptions& options, const SourceProvider& provider, TimeScale scale = {},
                   Refiner* refiner = nullptr);

}  // namespace vervet::vet
