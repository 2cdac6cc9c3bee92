vervet_component(support FOLDERS platform LIBRARIES Threads::Threads)
