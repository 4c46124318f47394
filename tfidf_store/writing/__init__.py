"""How writes change the index: the log, flushing, merging, rebuilding and checking."""
