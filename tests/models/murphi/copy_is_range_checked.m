-- expect: errors=violated@2
-- says: 'wide' gives 4, which is outside 0..3
var narrow: 0..3; wide: -2..9;
startstate wide := 3; end;
rule narrow := wide; assert narrow = wide; wide := wide + 1; end;
