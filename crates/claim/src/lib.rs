//! The record of a claim, and questions over many records.
