-- The chosen slot is emptied, and takes the first value that a loop adds.
-- expect: --deadlock off => symmetry=False seen=violated@1
type P: scalarset(2);
var value: array [P] of 0..1; bag: multiset [2] of 0..1; seen: 0..2;
procedure refill(var element: 0..1); begin
  for p: P do multisetadd(value[p], bag); end;
  seen := element;
end;
startstate var next: -1..1; begin
  next := 1; seen := 2;
  for p: P do value[p] := next; next := next - 1; end;
  multisetadd(0, bag);
end;
choose i: bag do rule seen = 2 ==> alias chosen: bag[i] do multisetremove(i, bag); refill(chosen); end; end; end;
invariant "seen" seen != 1;
