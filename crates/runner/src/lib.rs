//! Turns a plan into a measured record.
