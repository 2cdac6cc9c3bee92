var x: 0..010; -- error: octal to Rumur, and decimal to CMurphi
ruleset i: 0..1 do
  rule x = 1; end; -- error: expected ':='
  rule 0 < x < 2 ==> end; -- error: comparisons cannot be chained
  rule x := 1 x := 2 end; -- error: expected ';'
  rule if true then x := 1; endrule; -- error: the 'if' on line 6 is still open
end;
