vervet_component(verify/mutation USES diff check codegen)
