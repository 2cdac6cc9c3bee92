-- expect: errors=violated@1
-- says: overflows 64 bits
var x: -9223372036854775807 - 1..9223372036854775807; y: -5..9223372036854775807;
startstate clear x; clear y; assert x < -9223372036854775807 & y = -5; x := y; y := 9223372036854775807; end;
rule assert x = -5; x := y; x := x + 1 - 1; end;
