-- expect: result=violated deadlock=violated@3 states=4
var x: 0..3;
procedure copy(var source: 0..3; var target: 0..3); begin target := source; end;
function is_low(): boolean; var seen: 0..3; begin copy(x, seen); return seen < 3; end;
startstate x := 0; end;
rule is_low() ==> x := x + 1; end;
