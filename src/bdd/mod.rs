//! The BDD engine, on CUDD.
