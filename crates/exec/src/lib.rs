//! Runs one job and observes its time and memory.
