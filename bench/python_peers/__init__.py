"""The parts of peers.py. Each with_* module has `ways(job, threads)` for one library."""
