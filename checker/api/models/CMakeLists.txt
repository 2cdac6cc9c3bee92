vervet_component(api/models USES api model_file LIBRARIES Boost::json vervet_public)

# What users link to load model files.
add_library(vervet_public_models INTERFACE)
add_library(vervet::models ALIAS vervet_public_models)
set_target_properties(vervet_public_models PROPERTIES EXPORT_NAME models)
target_link_libraries(vervet_public_models INTERFACE vervet_public Boost::json $<LINK_ONLY:vervet_models>)
