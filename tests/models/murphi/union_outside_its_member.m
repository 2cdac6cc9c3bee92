-- expect: errors=violated@1
-- says: 'any' is not of the type Cache
type Home: enum {Directory}; Cache: scalarset(2); Node: union {Home, Cache}; Other: union {Cache, enum {Disk}};
var any: Node; cache: Cache; seen: array [Node] of boolean; other: Other;
startstate clear seen; clear any; other := Disk; end;
rule assert ismember(any, Home) & !ismember(any, Cache) & other != any; seen[any] := true; cache := any; end;
