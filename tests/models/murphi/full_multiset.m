-- expect: errors=violated@3
-- says: needs room for more than 2 elements
var bag: multiset [2] of boolean;
startstate end;
rule multisetadd(true, bag); end;
