//! Macros of widely used libraries whose meaning their position does not give away.
//! A project's own definition comes first.

use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::directive::Definition;
use super::macros::Macro;
use crate::facts::Name;

/// The names that share a definition, and what follows each in its `#define`.
const DEFINITIONS: &[(&str, &str)] = &[
    ("Q_OBJECT Q_GADGET Q_NAMESPACE Q_INVOKABLE Q_SLOTS Q_SLOT Q_SIGNAL Q_EMIT", ""),
    ("QT_BEGIN_NAMESPACE QT_END_NAMESPACE __BEGIN_DECLS __END_DECLS G_BEGIN_DECLS G_END_DECLS", ""),
    ("WINAPI APIENTRY  NTAPI WINAPIV STDMETHODCALLTYPE STDAPICALLTYPE", ""),
    ("Q_PROPERTY Q_CLASSINFO Q_PRIVATE_SLOT Q_PLUGIN_METADATA Q_INTERFACES Q_REVISION", "(...)"),
    ("UCLASS USTRUCT UENUM UINTERFACE UPROPERTY UFUNCTION UPARAM UMETA GENERATED_BODY", "(...)"),
    ("Q_SIGNALS", " public"),
    ("Q_DECL_OVERRIDE", " override"),
    ("Q_DECL_FINAL", " final"),
    ("Q_FOREVER", " for (;;)"),
    ("Q_FOREACH BOOST_FOREACH BOOST_REVERSE_FOREACH", "(item, items) for (item : items)"),
    ("Q_D", "(type) type##Private *const d = d_func()"),
    ("Q_Q", "(type) type *const q = q_func()"),
    ("SIGNAL SLOT", "(...) \"\""),
    ("STDMETHOD IFACEMETHOD", "(name) virtual HRESULT name"),
    ("STDMETHOD_ IFACEMETHOD_", "(type, name) virtual type name"),
    ("STDMETHODIMP_ IFACEMETHODIMP_ STDAPI_", "(type) type"),
    ("MOCK_METHOD", "(type, name, params, ...) type name params __VA_OPT__(MOCK_QUALIFIERS_ __VA_ARGS__)"),
    ("MOCK_QUALIFIERS_", "(...) MOCK_FIRST_QUALIFIERS_(__VA_ARGS__, , , )"),
    ("MOCK_FIRST_QUALIFIERS_", "(first, second, third, ...) first second third"),
    ("DEFINE_bool", "(name, value, help) bool FLAGS_##name = value"),
    ("DEFINE_int32", "(name, value, help) int32_t FLAGS_##name = value"),
    ("DEFINE_uint32", "(name, value, help) uint32_t FLAGS_##name = value"),
    ("DEFINE_int64", "(name, value, help) int64_t FLAGS_##name = value"),
    ("DEFINE_uint64", "(name, value, help) uint64_t FLAGS_##name = value"),
    ("DEFINE_double", "(name, value, help) double FLAGS_##name = value"),
    ("DEFINE_string", "(name, value, help) std::string FLAGS_##name = value"),
    ("DECLARE_bool", "(name) extern bool FLAGS_##name"),
    ("DECLARE_int32", "(name) extern int32_t FLAGS_##name"),
    ("DECLARE_uint32", "(name) extern uint32_t FLAGS_##name"),
    ("DECLARE_int64", "(name) extern int64_t FLAGS_##name"),
    ("DECLARE_uint64", "(name) extern uint64_t FLAGS_##name"),
    ("DECLARE_double", "(name) extern double FLAGS_##name"),
    ("DECLARE_string", "(name) extern std::string FLAGS_##name"),
    ("ABSL_FLAG", "(type, name, value, help) absl::Flag<type> FLAGS_##name = value"),
];

pub(super) static KNOWN: LazyLock<FxHashMap<&'static str, Arc<Macro>>> = LazyLock::new(|| {
    let each = DEFINITIONS.iter().flat_map(|(names, rest)| names.split(' ').map(move |name| (name, rest)));
    let written = each.map(|(name, rest)| format!("{name}{rest}")).chain(matchers());
    let read = |text: String| {
        let definition = Definition::read(&text, true)?;
        Some((Name::new(definition.name).as_str(), Macro::forced(&definition)))
    };
    written.filter_map(read).collect()
});

/// gMock's `MATCHER_P2(name, a, b, "help")` and its kin, each of which defines a function.
fn matchers() -> impl Iterator<Item = String> {
    (0..=10).flat_map(|count| {
        let suffix = match count {
            0 => String::new(),
            1 => "_P".into(),
            _ => format!("_P{count}"),
        };
        let names = (0..count).map(|place| format!(", p{place}")).join("");
        let params = (0..count).map(|place| format!("auto p{place}")).join(", ");
        [("MATCHER", ", help", "Matcher"), ("ACTION", "", "Action")].map(|(word, help, result)| {
            format!("{word}{suffix}(name{names}{help}) testing::{result} name({params})")
        })
    })
}
