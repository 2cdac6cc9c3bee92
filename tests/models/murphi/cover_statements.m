-- expect: states=3 begun=holds called=holds@1 guarded=holds missed=violated looked=holds some=holds@2
var x: 0..2;
function small(): boolean; begin cover "guarded" x = 2; return x < 2; end;
function fine(): boolean; begin cover "looked" x = 1; return true; end;
procedure note(); begin cover "called" x = 2; cover "missed" x = 0; end;
startstate cover "begun" isundefined(x); x := 0; end;
rule small() ==> x := x + 1; note(); end;
rule x = 2 ==> x := 0; end;
invariant fine();
ruleset i: 2..5 do cover "some" x = i; end;
