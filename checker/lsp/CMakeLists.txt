vervet_component(lsp USES check codegen frontend report LIBRARIES Boost::json)
