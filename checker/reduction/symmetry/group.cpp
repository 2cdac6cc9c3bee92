#include "reduction/symmetry/group.hpp"

#include <algorithm>

#include "ir/combinations.hpp"
#include "ir/variant.hpp"

namespace vervet::symmetry {

void find_symmetric_types(const Type& type, std::vector<const Type*>& found) {
  if (!type.has_symmetry) return;
  if (type.is(Type::Kind::Symmetric) && type.count > 1 && std::ranges::count(found, &type) == 0) found.push_back(&type);
  for (const Type* part : type.parts) find_symmetric_types(*part, found);
  for (const Type* part : {type.index, type.element}) {
    if (part != nullptr) find_symmetric_types(*part, found);
  }
}

std::vector<const Type*> symmetric_types_in(const Type& type) {
  std::vector<const Type*> found;
  find_symmetric_types(type, found);
  return found;
}

std::vector<Digit> digits_of(const Type& type, uint64_t rank) {
  if (type.is(Type::Kind::Optional))
    return rank == 0 ? std::vector<Digit>{} : std::vector{Digit{type.element, rank - 1}};
  if (type.is(Type::Kind::Variant)) {
    const size_t member = member_at_rank(type, rank);
    return {{type.parts[member], rank - type.offsets[member]}};
  }
  // A list's digits count from 1, which puts shorter lists first.
  const bool is_list = type.is(Type::Kind::List);
  const size_t places = type.is(Type::Kind::Record) ? type.parts.size() : type.length;
  std::vector<Digit> digits;
  for (uint64_t weight = 1; is_list ? rank > 0 : digits.size() < places;) {
    const Type* part = type.is(Type::Kind::Record) ? type.parts[places - 1 - digits.size()] : type.element;
    if (is_list) --rank;
    digits.push_back({part, rank % part->count, weight});
    rank /= part->count;
    weight *= part->count;
  }
  std::ranges::reverse(digits);
  return digits;
}

Group::Group(std::vector<const Type*> types) : types_(std::move(types)) {
  for (const Type* type : types_)
    point_ranges_.push_back({no_point(), no_point() + static_cast<uint32_t>(type->count)});
}

bool Group::moves(const Type& type) const {
  if (!type.has_symmetry) return false;
  if (type.is(Type::Kind::Symmetric)) return std::ranges::count(types_, &type) > 0;
  const auto part_moves = [&](const Type* part) { return part != nullptr && moves(*part); };
  return part_moves(type.index) || part_moves(type.element) || std::ranges::any_of(type.parts, part_moves);
}

uint32_t Group::point_at(const Type& type, uint64_t rank) const {
  if (type.is(Type::Kind::Optional)) return rank == 0 ? no_point() : point_at(*type.element, rank - 1);
  if (type.is(Type::Kind::Union)) {
    const size_t member = member_at_rank(type, rank);
    return point_at(*type.parts[member], rank - type.offsets[member]);
  }
  const auto points = static_cast<size_t>(std::ranges::find(types_, &type) - types_.begin());
  return points == types_.size() ? no_point() : point_ranges_[points].begin + static_cast<uint32_t>(rank);
}

uint64_t Group::permute(const Type& type, uint64_t rank, const Permutation& permutation) const {
  if (!moves(type)) return rank;
  if (type.is_scalar()) return rank + static_cast<uint64_t>(permutation[point_at(type, rank)]);
  if (type.is(Type::Kind::Set)) {
    uint64_t members = 0;
    for (; rank != 0; rank &= rank - 1)
      members |= uint64_t{1} << permute(*type.element, static_cast<uint64_t>(std::countr_zero(rank)), permutation);
    return members;
  }
  if (type.is_sorted()) {
    std::vector<uint64_t> members = ir::combination_at(type, rank);
    for (uint64_t& member : members) member = permute(*type.element, member, permutation);
    std::ranges::sort(members);
    return ir::rank_of_combination(type, members);
  }
  const std::vector<Digit> digits = digits_of(type, rank);
  for (size_t i = 0; i < digits.size(); ++i) {
    const size_t place = type.is(Type::Kind::Array) ? permute(*type.index, i, permutation) : i;
    rank += (permute(*digits[i].type, digits[i].rank, permutation) * digits[place].weight) -
            (digits[i].rank * digits[i].weight);
  }
  return rank;
}

std::vector<Permutation> Group::generators() const {
  std::vector<Permutation> all;
  for (const Range points : point_ranges_) {
    // A swap of two neighbours, and a rotation of all.
    for (const uint32_t length : std::set{2U, points.size()}) {
      Permutation& permutation = all.emplace_back(no_point() + 1);
      std::fill_n(permutation.begin() + points.begin, length, 1);
      permutation[points.begin + length - 1] -= length;
    }
  }
  return all;
}

}  // namespace vervet::symmetry
