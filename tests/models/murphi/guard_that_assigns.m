-- expect: result=holds states=4
-- expect: -D RESTORES=false => errors=violated@1
-- expect: -D LIMIT=2 => errors=violated@3
const RESTORES: true; LIMIT: 9;
var x: 0..3; scratch: 0..3;
function is_low(): boolean; var answer: boolean;
begin
  scratch := x; answer := scratch < 3;
  if RESTORES then undefine scratch; end;
  return answer;
end;
function clamp(var n: 0..3): boolean; begin if n > LIMIT then n := 0; end; return true; end;
startstate x := 0; end;
rule is_low() ==> x := x + 1; end;
rule x = 3 ==> x := 0; end;
invariant clamp(x);
