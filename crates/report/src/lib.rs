//! Text, tables and pages made from records.
