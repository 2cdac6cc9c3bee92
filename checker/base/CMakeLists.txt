vervet_component(base LIBRARIES Threads::Threads)
