-- Both reductions at once. Each worker's own steps need no others.
-- expect: --reduction on => result=holds symmetry=True reduction=True states=14
-- expect: --reduction off => result=holds symmetry=True reduction=False
type Worker: scalarset(4);
var phase: array [Worker] of 0..4; locked: boolean;
startstate begin locked := false; for w: Worker do phase[w] := 0; end; end;
ruleset w: Worker do
  rule "prepare" phase[w] < 3 ==> phase[w] := phase[w] + 1; end;
  rule "lock" phase[w] = 3 & !locked ==> phase[w] := 4; locked := true; end;
  rule "unlock" phase[w] = 4 ==> phase[w] := 0; locked := false; end;
end;
invariant "one holder" forall v: Worker do forall w: Worker do v != w -> !(phase[v] = 4 & phase[w] = 4) end end;
