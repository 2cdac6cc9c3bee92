type Node: scalarset(2);
  Empty: 3..2; -- error: the range 3..2 is empty
var count: 0..3; n: Node; e: Empty; a: multiset [2] of Node; b: multiset [3] of Node;
  count: boolean; -- error: 'count' is already declared
procedure set(var v: 0..4; w: 0..4); begin
  w := 1; -- error: 'w' cannot be changed
end;
startstate
  cuont := 0; -- error: did you mean 'count'?
  e := 1;
  n := 0; -- error: expected Node
  set(count, 1); -- error: exactly 0..4
  later := 1; -- error: declared only later
  for i := 0 to 1 by 0 do end; -- error: the step of a loop cannot be 0
end;
var later: 0..1;
rule n < n ==> end; -- error: expected an integer
rule a = a ==> end; -- error: multisets cannot be compared
rule count = undefined ==> end; -- error: test for it with 'isundefined'
choose i: a do
  rule n := b[i]; end; -- error: 'i' is not a position in 'b'
  rule count := i; end; -- error: a position in a multiset, and not a value
end;
ruleset i := 0 to count do end; -- error: this must be a constant
