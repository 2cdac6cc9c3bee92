-- expect: errors=violated@1
-- says: runs past 1,000,000 rounds
var x: boolean;
startstate x := true; end;
rule while x do end; end;
