// Generated code for operations on values that have been worked out: arithmetic, ranks, sets, lists and conversions.
#pragma once

#include "codegen/code.hpp"

namespace vervet::codegen {

/// `op` must be arithmetic. An error points to `blamed`.
Scalar calculate(Code& code, const ir::Node& blamed, ir::Op op, Scalar a, Scalar b);

llvm::Value* rank_of(Code& code, const ir::Type& type, Place value);
/// Writes the value of that rank over zeros.
void store_at_rank(Code& code, const ir::Type& type, llvm::Value* rank, Place to);
llvm::Value* rank_of_variant(Code& code, const ir::Type& type, Place value);
void store_variant_at_rank(Code& code, const ir::Type& type, llvm::Value* rank, Place to);

/// The positions that an array, list or multiset has room for. A list without any is given position 0.
ir::Interval positions_of(const ir::Type& type);
/// The length of a list, set or array.
Scalar length_of(Code& code, const ir::Type& type, Place value);
/// An element of an array, list or multiset, by its position from 0.
Place element_of(Code& code, const ir::Type& type, Place whole, Scalar position);
/// The bit of a set that stands for `element`.
Place bit_of(Code& code, const ir::Type& set, Place whole, Place element);
/// `whole` must not change meanwhile.
void for_each_element(Code& code, const ir::Type& type, Place whole, bool backwards,
                      llvm::function_ref<void(Place)> visit);
/// Adds to a list, set or multiset.
void add_element(Code& code, const ir::Node& blamed, const ir::Type& type, Place whole, Place element);
void remove_element(Code& code, const ir::Type& type, Place whole, Scalar position);

/// Converts between scalars and dense optionals.
Scalar convert_scalar(Code& code, const ir::Node& blamed, const ir::Type& from, Scalar value, const ir::Type& to);
/// Converts any value. The target must be all zeros.
void convert(Code& code, const ir::Node& blamed, const ir::Type& from, Place source, const ir::Type& to, Place target);

/// Whether a value is a single number in a register.
inline bool is_plain(const ir::Type& type) { return type.is_scalar() || type.is_dense_optional(); }

}  // namespace vervet::codegen
