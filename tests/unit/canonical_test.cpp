// The canonical form against every permutation. The permuted states are made without the code under test: a value is
// drawn again from the same seed, with each symmetric value and index sent through a permutation.
#include "reduction/symmetry/canonical.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>

#include "ir/combinations.hpp"
#include "ir/multiset.hpp"
#include "support.hpp"

namespace vervet::symmetry {
namespace {

using test_support::affordable;
using test_support::Dice;
using Kind = Type::Kind;
using Permutations = std::map<const Type*, std::vector<uint64_t>>;
using State = std::vector<Word>;

class ValueMaker {
 public:
  ValueMaker(uint64_t seed, const Permutations& permutations) : dice_(seed), permutations_(permutations) {}

  void write(const Type& type, Word* words, uint64_t offset) {
    if (type.is(Kind::Set)) {
      for (uint64_t left = draw(5); left > 0; --left) set_bits(words, offset + rank(*type.element), 1, 1);
    } else if (type.packs_as_rank()) {
      set_bits(words, offset, type.bits, rank(type));
    } else if (type.is(Kind::Record)) {
      for (size_t i = 0; i < type.parts.size(); ++i) write(*type.parts[i], words, offset + type.offsets[i]);
    } else if (type.is(Kind::Array)) {
      for (uint64_t i = 0; i < type.length; ++i)
        write(*type.element, words, offset + (permuted(*type.index, i) * type.stride()));
    } else {
      const uint64_t used = draw(type.is(Kind::Optional) ? 2 : type.length + 1);
      if (!type.is(Kind::Multiset)) set_bits(words, offset, type.header_bits(), used);
      for (uint64_t i = 0; i < used; ++i) {
        if (type.is(Kind::Multiset)) set_bits(words, offset + (i * type.stride()), 1, 1);
        write(*type.element, words, offset + type.header_bits() + (i * type.stride()));
      }
      if (type.is(Kind::Multiset) || type.is_sorted()) ir::sort_multiset(words, offset, type);
    }
  }

 private:
  /// Often 0, to make ties.
  uint64_t draw(uint64_t limit) {
    return dice_.below(4) < dullness_ ? 0 : static_cast<uint64_t>(dice_.below(static_cast<int>(limit)));
  }

  uint64_t permuted(const Type& type, uint64_t value) const {
    if (type.is(Kind::Symmetric)) return permutations_.at(&type)[value];
    for (size_t i = type.parts.size(); i-- > 0;) {
      if (value >= type.offsets[i]) return type.offsets[i] + permuted(*type.parts[i], value - type.offsets[i]);
    }
    return value;
  }

  uint64_t rank(const Type& type) {
    if (type.is(Kind::Symmetric))
      return permuted(type, static_cast<uint64_t>(dice_.below(static_cast<int>(type.count))));
    if (type.is_scalar()) return permuted(type, draw(type.count));
    if (type.is(Kind::Optional)) return draw(3) == 0 ? 0 : 1 + rank(*type.element);
    uint64_t total = 0;
    if (type.is(Kind::Record)) {
      for (const Type* part : type.parts) total = (total * part->count) + rank(*part);
    } else if (type.is(Kind::Array)) {
      std::vector<uint64_t> digits(type.length);
      for (uint64_t i = 0; i < type.length; ++i) digits[permuted(*type.index, i)] = rank(*type.element);
      for (const uint64_t digit : digits) total = (total * type.element->count) + digit;
    } else if (type.is_sorted()) {
      std::vector<uint64_t> members(draw(type.length + 1));
      for (uint64_t& member : members) member = rank(*type.element);
      std::ranges::sort(members);
      total = ir::rank_of_combination(type, members);
    } else {
      for (uint64_t left = draw(type.is(Kind::Set) ? 4 : type.length + 1); left > 0; --left) {
        const uint64_t element = rank(*type.element);
        total = type.is(Kind::Set) ? total | (uint64_t{1} << element) : (total * type.element->count) + element + 1;
      }
    }
    return total;
  }

  Dice dice_;
  int dullness_ = dice_.below(4);
  const Permutations& permutations_;
};

const Type* random_type(Dice& dice, ir::Types& types, const std::vector<const Type*>& scalars, int depth) {
  if (depth == 0) return dice.pick(scalars);
  const Type* inner = random_type(dice, types, scalars, dice.below(depth));
  switch (dice.below(8)) {
    case 0: return types.optional(inner);
    case 1: return types.list(2, inner);
    case 2: return dice.below(2) == 0 ? types.multiset(3, inner) : types.list(3, inner, ir::ListKind::Bag);
    case 3: return types.new_record("R", {"a", "b"}, {inner, random_type(dice, types, scalars, depth - 1)});
    case 4:
    case 5: return inner->count <= 512 ? types.set(inner) : inner;
    default: return types.array(dice.pick(scalars), inner);
  }
}

Permutations identity(const std::vector<const Type*>& symmetric_types) {
  Permutations permutations;
  for (const Type* symmetric_type : symmetric_types) {
    permutations[symmetric_type].resize(symmetric_type->count);
    std::iota(permutations[symmetric_type].begin(), permutations[symmetric_type].end(), 0);
  }
  return permutations;
}

void shuffle(std::vector<uint64_t>& values, Dice& dice) {
  for (size_t i = 1; i < values.size(); ++i)
    std::swap(values[i], values[static_cast<size_t>(dice.below(static_cast<int>(i) + 1))]);
}

State canonical(Canonicaliser& canonicaliser, State state) {
  canonicaliser.canonicalise(state.data(), 1);
  return state;
}

TEST_CASE("every permutation of a state has one canonical form, which is one of them") {
  size_t renamed_states = 0;
  for (uint64_t seed = 0; seed < affordable(2000); ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    ir::Types types;
    const Type* a = types.new_symmetric({"A", static_cast<uint32_t>(dice.between(2, 4))});
    const Type* b = types.new_symmetric({"B", static_cast<uint32_t>(dice.between(2, 3))});
    const Type* both = types.new_union("U", {b, types.new_enum("E", {"e"}), a});
    const std::vector scalars{a, a, a, b, both, types.boolean(), types.range({0, 2})};
    const Type* whole =
        types.new_record("S", {"x", "y"}, {random_type(dice, types, scalars, 4), random_type(dice, types, scalars, 2)});
    const Layout layout(Group({a, b}), std::array{Part{whole}}, whole->bits);
    const auto canonicaliser = make_canonicaliser(layout);
    State batch;
    for (uint64_t sample = 0; sample < 4; ++sample) {
      std::set<State> orbit;
      Permutations permutations = identity({a, b});
      do {
        State state(layout.words);
        ValueMaker((seed * 4) + sample, permutations).write(*whole, state.data(), 0);
        orbit.insert(state);
      } while (std::ranges::next_permutation(permutations[a]).found ||
               std::ranges::next_permutation(permutations[b]).found);
      std::set<State> forms;
      for (const State& state : orbit) forms.insert(canonical(*canonicaliser, state));
      // Nor does the form depend on the states that come with it, here those of the earlier samples.
      for (const State& state : orbit) batch.insert(batch.end(), state.begin(), state.end());
      State together = batch;
      canonicaliser->canonicalise(together.data(), together.size() / layout.words);
      for (auto end = together.end(); const State& state : orbit) {
        forms.emplace(end - std::ssize(state), end);
        end -= std::ssize(state);
      }
      REQUIRE(forms.size() == 1);
      REQUIRE(orbit.contains(*forms.begin()));
      renamed_states += orbit.size();
    }
  }
  CHECK(renamed_states > affordable(50'000));
}

using Edges = std::vector<std::pair<uint64_t, uint64_t>>;

/// Graphs as matrices, over points that no permutation can tell apart but by their edges.
class Graphs {
 public:
  explicit Graphs(uint32_t size)
      : point_(types_.new_symmetric({"P", size})),
        matrix_(types_.array(point_, types_.set(point_))),
        layout_(Group({point_}), std::array{Part{matrix_}}, matrix_->bits),
        canonicaliser_(make_canonicaliser(layout_)) {}

  State form_of(const Edges& edges, Dice& dice) {
    std::vector<uint64_t> names = identity({point_}).at(point_);
    shuffle(names, dice);
    State state(layout_.words);
    for (const auto& [from, to] : edges) {
      set_bits(state.data(), (names[from] * names.size()) + names[to], 1, 1);
      set_bits(state.data(), (names[to] * names.size()) + names[from], 1, 1);
    }
    return canonical(*canonicaliser_, state);
  }

 private:
  ir::Types types_;
  const Type* point_;
  const Type* matrix_;
  Layout layout_;
  std::unique_ptr<Canonicaliser> canonicaliser_;
};

TEST_CASE("symmetric_types of every size are sorted") {
  Dice dice(3);
  for (uint32_t size = 2; size <= 34; ++size) {
    ir::Types types;
    const Type* symmetric_type = types.new_symmetric({"P", size});
    const Type* array = types.array(symmetric_type, types.range({0, 31}));
    const Layout layout(Group({symmetric_type}), std::array{Part{array}}, array->bits);
    const auto canonicaliser = make_canonicaliser(layout);
    std::set<State> forms;
    std::vector<Word> values(size);
    std::iota(values.begin(), values.end(), 0);
    for (int again = 0; again < 50; ++again) {
      shuffle(values, dice);
      State state(layout.words);
      for (size_t i = 0; i < size; ++i) set_bits(state.data(), i * 5, 5, values[i] % 29);
      forms.insert(canonical(*canonicaliser, state));
    }
    CHECK(forms.size() == 1);
  }
}

TEST_CASE("there are 156 graphs on six points") {
  Graphs graphs(6);
  Dice dice(1);
  std::set<State> forms;
  for (uint32_t chosen = 0; chosen < 1U << 15; ++chosen) {
    Edges edges;
    for (uint64_t to = 0, bit = 0; to < 6; ++to) {
      for (uint64_t from = 0; from < to; ++from) {
        if ((chosen >> bit++ & 1) != 0) edges.emplace_back(from, to);
      }
    }
    forms.insert(graphs.form_of(edges, dice));
  }
  CHECK(forms.size() == 156);
}

TEST_CASE("regular graphs on 24 points, where all colours tie and 24! is out of reach") {
  const auto rings = [](std::initializer_list<uint64_t> lengths, uint64_t reach) {
    Edges edges;
    for (uint64_t first = 0; first < 24;) {
      for (const uint64_t length : lengths) {
        for (uint64_t i = 0; i < length * reach; ++i)
          edges.emplace_back(first + (i % length), first + (((i % length) + 1 + (i / length)) % length));
        first += length;
      }
    }
    return edges;
  };
  const std::vector kinds{Edges{},        rings({2}, 1), rings({3}, 1),    rings({4}, 1),
                          rings({24}, 1), rings({6}, 1), rings({3, 5}, 1), rings({3, 4, 5}, 1),
                          rings({12}, 2), rings({6}, 3), rings({24}, 12)};
  Graphs graphs(24);
  Dice dice(2);
  std::set<State> forms;
  for (const Edges& edges : kinds) {
    const State form = graphs.form_of(edges, dice);
    for (int again = 0; again < 5; ++again) CHECK(graphs.form_of(edges, dice) == form);
    forms.insert(form);
  }
  CHECK(forms.size() == kinds.size());
}

}  // namespace
}  // namespace vervet::symmetry
