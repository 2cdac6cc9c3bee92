-- The bag holds no scalarset, but it is filled in the order of one, and only the last element is kept.
-- expect: --deadlock off => symmetry=False kept=violated@1
type P: scalarset(2);
var value: array [P] of 0..1; bag: multiset [2] of 0..1;
startstate var next: -1..1; begin
  next := 1;
  for p: P do value[p] := next; next := next - 1; end;
end;
rule multisetcount(i: bag, true) = 0 ==>
  for p: P do multisetadd(value[p], bag); end;
  multisetremovepred(i: bag, multisetcount(j: bag, true) > 1);
end;
invariant "kept" multisetcount(i: bag, bag[i] = 0) = 0;
