// What each name means at the point that lowering has reached.
#pragma once

#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "ir/model.hpp"

namespace vervet::vet {

/// A name whose declaration had an error. Using it fails quietly, so that one mistake is reported once.
struct Broken {};
/// A constant means its literal.
using Meaning = std::variant<Broken, const ir::Variable*, const ir::Node*, const ir::Type*, const ir::Function*>;

class Names {
 public:
  void declare_global(const Span& name, Meaning meaning);
  void declare_local(const Span& name, Meaning meaning);
  void declare_members(const ir::Type* enum_type);
  /// Marks a name as broken unless it has a meaning already.
  void give_up_on(const Span& name, bool is_local);

  /// What the name means, if that is a T. Locals come first.
  template <class T>
  const T* find(std::string_view name) const {
    for (const auto* table : {&locals_, &globals_}) {
      const auto entry = table->find(name);
      if (entry == table->end()) continue;
      if (std::holds_alternative<Broken>(entry->second.meaning)) throw InputError(std::vector<Diagnostic>{});
      if (const auto* meaning = std::get_if<const T*>(&entry->second.meaning)) return *meaning;
    }
    return nullptr;
  }
  /// The enums that have a member of this name.
  std::span<const ir::Type* const> enums_with(std::string_view member) const;
  bool is_value(std::string_view name) const;
  /// Throws "unknown `what`", with the best advice that there is.
  [[noreturn]] void fail_unknown(const Span& name, std::string_view what,
                                 std::vector<std::string> also_known = {}) const;
  /// Lets `fail_unknown` tell a name that comes too late from one that is misspelt.
  void foresee(const Span& name) { foreseen_.emplace(name.text(), name); }

  /// The locals declared while this lives end with it.
  class Scope {
   public:
    explicit Scope(Names& names) : names_(names), size_(names.local_order_.size()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Names& names_;
    size_t size_;
  };

 private:
  struct Entry {
    Meaning meaning;
    Span declared_at;
  };

  std::unordered_map<std::string_view, Entry> globals_;
  std::unordered_map<std::string_view, Entry> locals_;
  std::vector<std::string_view> local_order_;
  std::unordered_map<std::string_view, std::vector<const ir::Type*>> members_;
  std::unordered_map<std::string_view, Span> foreseen_;
};

[[noreturn]] void fail_redeclared(const Span& name, const Span& first);

}  // namespace vervet::vet
