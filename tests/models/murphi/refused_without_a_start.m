var x: boolean; -- error: the model has no startstate
rule x := true; end;
