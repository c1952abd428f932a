//! An append-only, content-addressed JSONL ledger.
