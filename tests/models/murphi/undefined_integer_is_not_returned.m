-- expect: errors=violated@1
-- expect: -D LITERAL=true => errors=violated@1
const LITERAL: false;
var x: 0..1; b: boolean;
function f(): 0..1; begin if LITERAL then return undefined; end; return x; end;
startstate b := false; end;
rule x := f(); b := !b; end;
