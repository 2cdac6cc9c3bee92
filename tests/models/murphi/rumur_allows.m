-- Lists may end in a comma, and enums with the same members are one type.
-- expect: => result=holds states=2
var light,: enum {Off, On,};
procedure set(is_on: boolean); var next: enum {Off, On}; begin next := is_on ? On : Off; light := next; end;
startstate begin light := Off; end;
rule begin switch light case Off,: set(true,); else set(false); end; end;
