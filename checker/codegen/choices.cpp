// Picks, and the question whether code runs through. ir/choices.hpp says how one number decides the picks of a step.
#include <array>
#include <cstddef>
#include <utility>

#include "codegen/emitter.hpp"

namespace vervet::codegen {

using ir::Node;

Emitter::Emitted Emitter::pick(const Node& node) {
  llvm::Value* count = node.args.empty() ? code_.word(node.type->count) : value(node[0]).value;
  if (node.type->is_unbounded()) code_.when(code_.CreateICmpSLE(count, code_.word(0)), [&] { discard(); });
  // Shares that do not depend on the state let a whole batch skip the same numbers.
  llvm::Value* most = node.type->is_unbounded() ? count : code_.word(node.type->count);
  llvm::Value* share_field = code_.field(offsetof(Runtime, share));
  llvm::Value* choice_field = code_.field(offsetof(Runtime, choice));
  llvm::Value* share = code_.CreateUDiv(code_.get(share_field), most);
  code_.check(code_.CreateAnd(code_.CreateIsNotNull(share), code_.CreateICmpSLE(count, most)), node,
              Failure::TooManyOutcomes);
  llvm::Value* choice = code_.get(choice_field);
  llvm::Value* rank = code_.CreateUDiv(choice, share);
  code_.when(code_.CreateICmpSGE(rank, count), [&] { discard(); });
  code_.CreateStore(code_.CreateSub(choice, code_.CreateMul(rank, share)), choice_field);
  code_.CreateStore(share, share_field);
  if (node.type->packs_as_rank()) return code_.decode(rank, *node.type);
  const Place picked = code_.zeroed(node.type->bits);
  store_at_rank(code_, *node.type, rank, picked);
  return picked;
}

void Emitter::with_choice(const ir::Variable& choice, llvm::function_ref<void()> body) {
  llvm::Value* share = code_.field(offsetof(Runtime, share));
  llvm::Value* rest = code_.field(offsetof(Runtime, choice));
  code_.CreateStore(code_.word(choice.type->count), share);
  code_.CreateStore(locals_.lookup(&choice).value.value, rest);
  const auto shorten_skip = [&] {
    llvm::Value* skip = code_.field(offsetof(Runtime, skip));
    llvm::Value* alike = code_.CreateSub(code_.get(share), code_.get(rest));
    code_.CreateStore(code_.CreateSelect(code_.CreateICmpULT(alike, code_.get(skip)), alike, code_.get(skip)), skip);
  };
  // However the code ends, only the first of the numbers that run alike is a step.
  const auto end_run = [&](llvm::function_ref<void()> on_another_number) {
    shorten_skip();
    code_.when(code_.CreateIsNotNull(code_.get(rest)), on_another_number);
  };
  llvm::BasicBlock* const outer_failure = std::exchange(code_.on_failure, code_.block());
  llvm::BasicBlock* const outer_discard = std::exchange(on_discard_, code_.block());
  body();
  llvm::BasicBlock* const failed = std::exchange(code_.on_failure, outer_failure);
  llvm::BasicBlock* const discarded = std::exchange(on_discard_, outer_discard);
  llvm::BasicBlock* const done = code_.block();
  end_run([&] { discard(); });
  code_.CreateBr(done);

  code_.SetInsertPoint(failed);
  end_run([&] { code_.CreateStore(code_.word(discarded_step), code_.field(offsetof(Runtime, discarded))); });
  code_.CreateBr(code_.on_failure);

  code_.SetInsertPoint(discarded);
  shorten_skip();
  discard();
  code_.enter(done);
}

void Emitter::discard() {
  if (on_discard_ != nullptr) return code_.leave(on_discard_);
  cancel(discarded_step);
}

llvm::Value* Emitter::for_each_choice(llvm::Value* first, llvm::Value* end, uint64_t outcomes,
                                      llvm::function_ref<void(llvm::Value*)> body) {
  llvm::Value* skip = code_.field(offsetof(Runtime, skip));
  llvm::Value* next = code_.cell(first);
  llvm::BasicBlock* const head = code_.block();
  llvm::BasicBlock* const done = code_.block();
  code_.enter(head);
  llvm::Value* number = code_.get(next);
  code_.leave_if(code_.CreateICmpUGE(number, end), done);
  code_.CreateStore(code_.CreateSub(code_.word(outcomes), code_.CreateURem(number, code_.word(outcomes))), skip);
  body(number);
  code_.CreateStore(code_.CreateAdd(number, code_.get(skip)), next);
  code_.CreateBr(head);
  code_.SetInsertPoint(done);
  return code_.get(next);
}

llvm::Value* Emitter::completes(const Node& node) {
  // The question may be asked in the middle of a step, which must go on as if nothing had run.
  constexpr std::array kept{offsetof(Runtime, choice),      offsetof(Runtime, share),  offsetof(Runtime, skip),
                            offsetof(Runtime, stack_bytes), offsetof(Runtime, chosen), offsetof(Runtime, marked_goals)};
  std::array<llvm::Value*, kept.size()> before{};
  for (size_t i = 0; i < kept.size(); ++i) before[i] = code_.get(code_.field(kept[i]));
  code_.CreateStore(code_.word(0), code_.field(offsetof(Runtime, chosen)));
  code_.CreateStore(code_.word(0), code_.field(offsetof(Runtime, marked_goals)));

  llvm::Value* answer = code_.cell(code_.word(1));
  llvm::BasicBlock* const answered = code_.block();
  const auto attempt = [&] {
    llvm::BasicBlock* const outer_failure = std::exchange(code_.on_failure, code_.block());
    llvm::BasicBlock* const outer_discard = std::exchange(on_discard_, nullptr);
    on_a_copy([&] { round(node[0], node.variable != nullptr ? node.variable->type->count : 1); });
    code_.CreateBr(answered);
    on_discard_ = outer_discard;
    code_.SetInsertPoint(std::exchange(code_.on_failure, outer_failure));
    llvm::Value* reason = code_.get(code_.field(offsetof(Runtime, discarded)));
    code_.CreateStore(code_.word(0), code_.field(offsetof(Runtime, discarded)));
    code_.leave_if(code_.CreateICmpNE(reason, code_.word(discarded_step)), answered);
  };
  if (node.variable == nullptr) {
    attempt();
  } else {
    const uint64_t outcomes = node.variable->type->count;
    for_each_choice(code_.word(0), code_.word(outcomes), outcomes, [&](llvm::Value* number) {
      bind_rank(*node.variable, number);
      attempt();
    });
  }
  code_.CreateStore(code_.word(0), answer);
  code_.enter(answered);
  for (size_t i = 0; i < kept.size(); ++i) code_.CreateStore(before[i], code_.field(kept[i]));
  return code_.CreateIsNotNull(code_.get(answer));
}

void Emitter::chosen(const Node& node) {
  if (code_.tier() == Tier::Diagnostic)
    code_.call_back(record_choice, {code_.runtime(), code_.address_of(&node), snapshot(node[0]).base});
}

}  // namespace vervet::codegen
