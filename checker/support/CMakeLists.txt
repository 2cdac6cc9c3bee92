vervet_component(support LIBRARIES Threads::Threads)
