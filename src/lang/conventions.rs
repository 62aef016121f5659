//! What a language says of its files by custom, for code that knows no language.

pub struct Conventions {}
