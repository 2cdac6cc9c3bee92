// Waiting and choosing. A step has at most one successor, so an action whose code picks gets one more parameter, the
// *choice*, which decides all of its picks. The choice is a mixed-radix number. Each Pick divides the numbers that are
// left into equal shares, one for each value, and the step exists only for the first number of its last share. So each
// outcome has one number, and a run of the code tells how many numbers after it can be skipped.
#pragma once

#include "ir/builder.hpp"

namespace vervet::ir {

/// The statement that discards the step unless the condition is true.
const Node* wait_for(Builder& build, const Node* condition);

/// Makes an action of code that may wait and pick. What its body waits for first joins the guard, where it is tested
/// fastest, and it gets a choice if it needs one. Throws InputError if it has too many outcomes.
Action with_choices(Builder& build, Action action);

/// The last parameter, if that is a choice.
const Variable* choice_of(const Function& effect);
/// How many steps an action has for each list of the arguments that the user sees.
uint64_t count_outcomes(const Function& effect);

/// The value of a parameter in the step that is being asked about, which is one of the model's action `number`.
const Node* argument_of(Builder& build, const Action& action, size_t number, size_t parameter);
/// Functions of such a step, in the state before it. The first discards it unless it names members, and the others
/// return those members.
std::vector<const Function*> member_functions(Builder& build, size_t number);

/// Whether some step of the action is enabled: its guard is true, and its body runs through, is cut, or is an error.
/// The arguments must equal those in `wanted` that are not null, and must not match any list in `excepted`.
const Node* is_enabled(Builder& build, const Action& action, const Nodes& wanted, const std::vector<Nodes>& excepted,
                       const Span& span);

}  // namespace vervet::ir
