// A library needs one source file. Remove this one with the first real one.
