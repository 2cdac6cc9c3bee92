// What each name means at the point that lowering has reached. An inner declaration hides an outer one.
#pragma once

#include <unordered_map>
#include <variant>

#include "ir/model.hpp"

namespace vervet::murphi {

/// The name that `choose` and the multiset operators bind. It is no number: a multiset has no order to show.
struct Slot {
  const ir::Variable* position = nullptr;
  const ir::Node* multiset = nullptr;
  /// How many blocks of statements enclosed the place where the slot was found to hold an element.
  unsigned block_depth = 0;
};

/// A variable, constant or alias means a node. A name whose declaration had an error means nothing.
using Meaning = std::variant<std::monostate, const ir::Node*, Slot, const ir::Type*, const ir::Function*>;

class Scopes {
 public:
  void declare(const Span& name, Meaning meaning);
  /// Keeps one mistake from being reported again at each use of the name.
  void declare_broken(const Span& name);
  /// Returns null if there is no such name. For a broken one, it throws an InputError that has no message.
  const Meaning* find(const Span& name) const;
  const Meaning& get(const Span& name, std::string_view what) const;
  /// Lets `get` tell a name that comes too late from one that is misspelt.
  void declare_later(const Span& name) { declared_later_.emplace(name.text(), name); }

  /// The names declared while this lives end with it.
  class Inner {
   public:
    explicit Inner(Scopes& scopes) : scopes_(scopes) { scopes.tables_.emplace_back(); }
    Inner(const Inner&) = delete;
    Inner& operator=(const Inner&) = delete;
    ~Inner() { scopes_.tables_.pop_back(); }

   private:
    Scopes& scopes_;
  };

 private:
  std::deque<std::unordered_map<std::string_view, std::pair<Span, Meaning>>> tables_{1};
  std::unordered_map<std::string_view, Span> declared_later_;
};

/// Whether the text is `word`, in any case. `true`, `false`, `boolean` and `undefined` are names that are always there.
bool spells(const Span& text, std::string_view word);

}  // namespace vervet::murphi
