-- expect: --deadlock off => symmetry=True result=holds states=4
type P: scalarset(3);
var up: array[P] of boolean;
startstate for p: P do up[p] := false; end; end;
ruleset p: P do
  rule "raise" !up[p] ==> up[p] := true; cover "all" forall q: P do up[q] end; end;
end;
