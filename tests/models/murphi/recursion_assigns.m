-- expect: deadlock=violated@3 invariant=holds states=4 transitions=3
-- A call of the routine itself assigns too, so the operand before it is read first.
var x: 0..50; y: 0..200;
function f(k: 0..3): 0..200; begin if k = 0 then x := x + 1; return 0; end; return x + f(k-1) + x; end;
startstate x := 0; y := 0; end;
rule x < 3 ==> y := f(2); end;
invariant x = 1 -> y = 2;
