#include <fmt/core.h>

#include <cctype>
#include <map>
#include <vector>

#include "random_program.hpp"
#include "support.hpp"

namespace vervet::test_support {
namespace {

/// `<NAME>` stands for one of the texts of that name. Deep down, only the first few are taken, which are the simplest.
using Grammar = std::map<std::string, std::vector<std::string>, std::less<>>;

/// `@` is a new variable, and `$` one that is in scope: `p`, or one that the same or an enclosing text has declared.
std::string expand(const Grammar& grammar, std::string_view text, Dice& dice, size_t depth = 0, int scope = 0) {
  std::string out;
  const int inner = scope + (text.find('@') != std::string_view::npos ? 1 : 0);
  const auto name = [](int number) { return number == 0 ? "p" : fmt::format("q{}", number); };
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '@') {
      out += name(inner);
    } else if (text[i] == '$') {
      out += name(dice.one_in(4) ? dice.below(inner + 1) : inner);
    } else if (text[i] == '<' && std::isupper(static_cast<unsigned char>(text[i + 1])) != 0) {
      const size_t end = text.find('>', i);
      const std::vector<std::string>& choices = grammar.find(text.substr(i + 1, end - i - 1))->second;
      const auto choice = static_cast<size_t>(dice.below(depth > 3 ? 3 : static_cast<int>(choices.size())));
      out += expand(grammar, choices[choice % choices.size()], dice, depth + 1, inner);
      i = end;
    } else {
      out += text[i];
    }
  }
  return out;
}

constexpr std::string_view vet_model = R"(
type P = symmetric(3)
type V = symmetric(2)
record M { from: P, loud: bool }
var a: array[P] of 0..2
var link: array[P] of optional P
var s: set of P
var net: set of M
var owner: optional P
var queue: list[2] of P
var value: optional V
var n: 0..3
var flag: bool
var seen: optional P
<START>
def test(p: P) = <ATOM>
def find(p: P) -> bool { for r in P { if r != p and a[r] == 1 { return true } } return link[p] != none }
def touch(p: P) { <SIMPLE> }
action raise(p: P) when a[p] < 2 and <TEST> { a[p] += 1 }
action join(p: P, v: V) when <ATOM> { value = v; <SIMPLE> }
action one(p: P) when <TEST> { <LOOP> }
action two(p: P) when <ATOM> { <STATEMENT> }
<HISTORY>
invariant first(p: P): <TEST> or <TEST> or n < 2
reachable second(p: P): <TEST> and a[p] == 2
step third on one(p): <TEST> or old(<ATOM>)
)";

const Grammar& vet_grammar() {
  static const Grammar grammar{
      {"START", {"", "", "init(p: P) { owner = p }", "init { for p in P { owner = p } }", "init { a = [1, 0, 0] }"}},
      {"HISTORY", {"", "", "after raise(p) { seen = p }"}},
      {"ATOM",
       {"a[$] == 1", "$ in s", "owner != $", "a[$] == 0", "a[$] > 0", "link[$] == $", "link[$] == none", "not flag",
        "n < 2", "$ != p", "M(from: $, loud: flag) in net", "true"}},
      {"TEST",
       {"<ATOM>", "test($)", "not (<ATOM>)", "(<TEST> or <TEST>)", "(<TEST> and <TEST>)", "find($)",
        "all(<TEST> for @ in <DOMAIN>)", "any(<TEST> for @ in <DOMAIN>)", "count(<TEST> for @ in <DOMAIN>) < 2",
        "any(a[@] > 0 or (<ATOM> and a[link[@]] == 0) for @ in <DOMAIN>)", "(len(queue) > 0 and queue[0] == $)"}},
      {"DOMAIN", {"P", "s", "P", "reversed(P)", "queue", "{m.from for m in net}"}},
      {"SIMPLE",
       {"a[$] = 0", "s |= {$}", "owner = $", "s -= {$}", "link[$] = $", "link[$] = none", "a[$] = a[$]", "flag = true",
        "flag = <ATOM>", "n = (n + 1) % 3", "n = a[$]", "n = max(n, a[$])", "net |= {M(from: $, loud: flag)}",
        "if len(queue) < 2 { queue.push($) } else { queue = [] }", "owner = link[$]", "flag = flag or <ATOM>",
        "if a[$] > n { n = a[$] }"}},
      {"STATEMENT",
       {"<SIMPLE>", "if <ATOM> { <SIMPLE> }", "touch($)", "<STATEMENT>; <STATEMENT>", "<LOOP>",
        "if <TEST> { <STATEMENT> } else { <SIMPLE> }", "if <ATOM> { <SIMPLE>; return; }", "assert <TEST> or <ATOM>"}},
      {"LOOP",
       {"for @ in <DOMAIN> { <STATEMENT> }", "for @ in P { if <ATOM> { <STATEMENT> } }",
        "for @ in P { if <TEST> { <SIMPLE>; break } }", "for @ in P { <STATEMENT>; if <ATOM> { break } }",
        "for @ in P { if @ != p { a[@] = a[p] } }", "n = 0; for @ in P { if <ATOM> { n += 1 } }",
        "for @ in s { if <ATOM> { n += 1 } else { n -= 1 } }", "a = [if <TEST> then 1 else 0 for @ in P]",
        "for @ in P { if a[@] == 2 and <ATOM> { owner = @ } }", "for @ in P { if owner == @ { <SIMPLE>; break } }",
        "s = {@ for @ in P if <TEST>}", "if len(s) < 3 { queue = [@ for @ in s] }", "a = [0, 1, 0]",
        "for x in a { n = x }", "for m in net { if m.loud { a[m.from] = 1 } }"}}};
  return grammar;
}

constexpr std::string_view murphi_model = R"(
type P: scalarset(3); H: enum { home }; N: union { H, P };
  M: record src: N; dst: P; end; Counts: array[P] of 0..2;
var a: Counts; link: array[P] of P; owner: N; net: multiset[3] of M; box: array[P] of M; n: 0..3; flag: boolean;
procedure post(m: M); begin box[m.dst] := m; end;
procedure cast(var m: M; p: P); begin for r: P do if r != p & a[r] > 0 then m.dst := r; post(m); end; end; end;
procedure copy(var target: Counts; var source: 0..2); begin for r: P do target[r] := (source + 1) % 3; end; end;
function first(p: P): P; begin for r: P do if a[r] = 2 then return r; end; end; return p; end;
startstate for p: P do a[p] := 0; <START> end; n := 0; flag := false; end;
ruleset p: P do
  rule "raise" a[p] < 2 & <TEST> ==> a[p] := a[p] + 1; end;
  rule "one" <TEST> ==> var m: M; t: 0..2; begin t := 0; m.src := p; m.dst := p; <LOOP>; <AFTER> end;
  rule "two" <ATOM> ==> var m: M; t: 0..2; begin t := 0; m.src := home; m.dst := p; <STATEMENT>; end;
  choose i: net do rule "take" net[i].dst = p ==> owner := net[i].src; multisetremove(i, net); end; end;
  invariant "first" <TEST> | <TEST> | n < 2;
end;
)";

const Grammar& murphi_grammar() {
  static const Grammar grammar{
      {"START", {"", "", "owner := p;", "link[p] := p;"}},
      {"AFTER", {"", "", "n := t;", "owner := m.dst;", "m.dst := p; post(m);"}},
      {"ATOM", {"a[$] = 1", "owner != $", "a[$] = 0", "a[$] > 0", "link[$] = $", "!flag", "$ != p", "true"}},
      {"TEST",
       {"<ATOM>", "!(<ATOM>)", "isundefined(link[$])", "(<TEST> | <TEST>)", "forall @: P do <TEST> end",
        "exists @: P do <TEST> end", "multisetcount(i: net, net[i].dst = $) = 0", "first($) = $",
        "exists @: P do a[@] = 0 | (<ATOM> & a[link[@]] = 1) end"}},
      {"SIMPLE",
       {"a[$] := 0", "owner := $", "link[$] := $", "undefine link[$]", "flag := true", "t := a[$]", "a[$] := t",
        "m.dst := $", "post(m)", "if multisetcount(i: net, true) < 2 then multisetadd(m, net); end",
        "multisetremovepred(i: net, net[i].dst = $)", "clear owner", "alias x: a[$] do x := 1; end"}},
      {"STATEMENT",
       {"<SIMPLE>", "if <ATOM> then <SIMPLE>; end", "<SIMPLE>; <SIMPLE>", "<STATEMENT>; <STATEMENT>", "<LOOP>",
        "if <TEST> then <SIMPLE>; return; end"}},
      {"LOOP",
       {"for @: P do <STATEMENT>; end", "for @: P do if <TEST> then <STATEMENT>; end; end", "cast(m, $)", "copy(a, t)",
        "copy(a, a[$])", "for @: P do t := a[@]; a[@] := 2 - t; end", "clear link[$]",
        "for @: P do m.dst := @; <STATEMENT>; post(m); end", "owner := first($)",
        "alias x: a[p] do for @: P do a[@] := (x + 1) % 3; end; end",
        "undefine net; for @: P do if <ATOM> then m.dst := @; multisetadd(m, net); end; end"}}};
  return grammar;
}

}  // namespace

std::string random_symmetric_vet_model(uint64_t seed) {
  Dice dice(seed);
  return expand(vet_grammar(), vet_model, dice);
}

std::string random_symmetric_murphi_model(uint64_t seed) {
  Dice dice(seed);
  return expand(murphi_grammar(), murphi_model, dice);
}

}  // namespace vervet::test_support
