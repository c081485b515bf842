//! The demonstration: a generated corpus, taken through the real pipeline.

mod corpus;
