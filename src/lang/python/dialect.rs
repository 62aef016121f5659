//! How Python types its values.

use super::{django, extensions, pytest};
use crate::facts::{Flags, Kind, Name, Site, TermId};
use crate::index::DeclRef;
use crate::name;
use crate::resolve::infer::{Dialect, Infer, Meaning, Special, Type, Want};
use crate::resolve::{Binding, Frame};

pub struct Python;

impl Dialect for Python {
    fn has_static_types(&self) -> bool {
        false
    }

    fn name_of(&self, special: Special) -> Option<Name> {
        Some(match special {
            Special::Constructor => name!("__init__"),
            Special::Allocator => name!("__new__"),
            Special::CallMethod => name!("__call__"),
            Special::IndexMethod => name!("__getitem__"),
            Special::TupleClass => name!("tuple"),
            Special::RootClass => name!("object"),
        })
    }

    fn is_called_implicitly(&self, infer: &Infer, method: DeclRef) -> bool {
        let declared = infer.decl(method);
        let is_special = declared.name.starts_with("__") && declared.name.ends_with("__");
        is_special && declared.kind == Kind::Method && !declared.has(Flags::CONSTRUCTOR)
    }

    fn narrows_on_assignment(&self) -> bool {
        true
    }

    fn passes_receiver_through_type(&self) -> bool {
        true
    }

    fn names_constructor(&self, name: &str) -> bool {
        name.starts_with(char::is_uppercase)
    }

    fn operator_method(&self, operator: &str) -> Option<&'static str> {
        method_of_operator(operator)
    }

    fn meaning(&self, infer: &Infer, frame: &Frame, term: TermId, _: Want) -> Option<Meaning> {
        pytest::fixture_meant(infer, frame, term)
    }

    fn value(&self, infer: &Infer, frame: &Frame, term: TermId) -> Option<Type> {
        pytest::fixture_value(infer, frame, term).or_else(|| django::value(infer, frame, term))
    }

    fn other_spellings(&self, infer: &Infer, decl: DeclRef) -> Vec<Name> {
        pytest::fixture_name(infer, decl).into_iter().collect()
    }

    fn bind(&self, infer: &Infer, frame: &Frame, site: &Site) -> Binding {
        let binding = infer.bind_site(frame, site);
        extensions::native(infer, frame, site, &binding).unwrap_or(binding)
    }

    /// Formats of plain data have functions of the same names.
    fn gives_any_object(&self, qualifier: &str, name: &str) -> bool {
        let is_plain_data = ["json", "toml", "plist"].iter().any(|format| qualifier.contains(format));
        matches!(name, "load" | "loads" | "unsafe_load" | "import_module") && !is_plain_data
    }
}

pub fn method_of_operator(operator: &str) -> Option<&'static str> {
    Some(match operator.trim_end_matches('=') {
        "+" => "__add__",
        "-" => "__sub__",
        "*" => "__mul__",
        "@" => "__matmul__",
        "/" => "__truediv__",
        "//" => "__floordiv__",
        "%" => "__mod__",
        "**" => "__pow__",
        "<<" => "__lshift__",
        ">>" => "__rshift__",
        "&" => "__and__",
        "|" => "__or__",
        "^" => "__xor__",
        _ => return None,
    })
}
