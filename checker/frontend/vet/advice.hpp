// What people who know another language may write, and how it is written here.
#pragma once

#include <array>

#include "support/advice.hpp"

namespace vervet::vet {

inline constexpr auto advice_on_syntax = std::to_array<Advice>({
    {"a token", "#", "a comment starts with //"},
    {"a token", "?", "write if c then a else b"},
    {"a declaration", "=", "write == to compare"},
    {"a declaration", "assert", "outside an action, write invariant NAME: CONDITION"},
    {"a declaration", "of",
     "write array[INDEX] of T, set of T or list[CAPACITY] of T; a bag and a channel are like a list"},
    {"a declaration", "leads_to", "write leads_to(a, b)"},
    {"a declaration", "until", "write until(a, b)"},
    {"a declaration", "unless", "write unless(a, b)"},
    {"'{'", "if", "a guard is written 'when CONDITION'"},
    {"'in'", ":", "write NAME in TYPE"},
    {"'else'", "", "an 'if' that gives a value needs both; for a condition, write 'a implies b'"},
    {"", "->", "write 'implies'"},
});

inline constexpr auto advice_on_names = std::to_array<Advice>({
    {"type", "boolean", "write bool"},
    {"type", "integer", "write a range, such as 0..9"},
    {"type", "float", "there are only integers; count in the smallest unit"},
    {"type", "string", "there are no strings; use an enum"},
    {"type", "str", "there are no strings; use an enum"},
    {"name", "_", "'_' is only for patterns; to test for a member, write x is Ack(_)"},
    {"name", "null", "write none"},
    {"name", "nil", "write none"},
    {"function", "never", "write invariant NAME: not X, or always(not X)"},
    {"function", "random", "write choose x in T, or make it a parameter of the action, and every value is tried"},
    {"function", "forall", "write all(CONDITION for x in T)"},
    {"function", "exists", "write any(CONDITION for x in T)"},
    {"function", "size", "write len"},
    {"function", "length", "write len"},
});

}  // namespace vervet::vet
