//! Compares the facts of small files with a dump of what they should be.

use std::fmt::Write;

use expect_test::{Expect, expect};
use itertools::Itertools;

use crate::facts::{Body, Decl, Facts, Flags, Outline, Param, Term, TermId, Terms};
use crate::index::language::{Language, Refusal, Source};
use crate::lang::cpp::{C, CPP, flags};
use crate::syntax::MAX_NESTING;

const OWN_FLAGS: [(&str, Flags); 14] = [
    ("INTERNAL", flags::INTERNAL),
    ("VIRTUAL", flags::VIRTUAL),
    ("LVALUE", flags::LVALUE),
    ("RVALUE", flags::RVALUE),
    ("CONVERSION", flags::CONVERSION),
    ("EXPLICIT", flags::EXPLICIT),
    ("FRIEND", flags::FRIEND),
    ("INLINE", flags::INLINE),
    ("SYSTEM", flags::SYSTEM),
    ("STUB", flags::STUB),
    ("UNPROTOTYPED", flags::UNPROTOTYPED),
    ("TEMPLATE", flags::TEMPLATE),
    ("SCOPED", flags::SCOPED),
    ("MUTABLE", flags::MUTABLE),
];

fn extract(language: &'static Language, text: &str) -> Result<Facts, Refusal> {
    Source::alone(language, text).facts()
}

/// A local is shown as `name{type}`, or as `name{type = value}` where its type is inferred.
fn show(terms: &Terms, body: Option<&Body>, id: TermId) -> String {
    let of = |child| show(terms, body, child);
    match terms.get(id) {
        Term::Unknown => "?".into(),
        Term::List { .. } => format!("({})", terms.items(id).iter().map(|&item| of(item)).join(", ")),
        Term::Name(name) => name.to_string(),
        Term::Builtin(name) => format!("'{name}'"),
        Term::Literal { ty, zero } => format!("{}:{ty}", u8::from(!zero)),
        Term::Text { of } => format!("text:{of}"),
        Term::Scoped { scope, name } => format!("{}::{name}", of(scope)),
        Term::Member { object, name, arrow } => {
            format!("{}{}{name}", of(object), if arrow { "->" } else { "." })
        }
        Term::Apply { generic, args } => format!("{}<{}>", of(generic), of(args)),
        Term::Call { callee, args } => format!("{}{}", of(callee), of(args)),
        Term::Binary { op, left, right } => format!("[{} {op} {}]", of(left), of(right)),
        Term::Unary { op, operand } => format!("{op:?}({})", of(operand)),
        Term::Named { name, value } => format!("{name}={}", of(value)),
        Term::Part { whole, index } => format!("{}.{index}", of(whole)),
        Term::Local(id) => match body.and_then(|body| body.local(id)).expect("a local of this body") {
            local if of(local.ty).contains("Infer") => {
                format!("{}{{{} = {}}}", local.name, of(local.ty), of(local.value))
            }
            local => format!("{}{{{}}}", local.name, of(local.ty)),
        },
        term => {
            let mut children = Vec::new();
            term.map_children(|child| {
                children.push(of(child));
                child
            });
            let variant: String = format!("{term:?}").chars().take_while(char::is_ascii_alphabetic).collect();
            if children.is_empty() { variant } else { format!("{variant}({})", children.join(", ")) }
        }
    }
}

fn show_decl(outline: &Outline, decl: &Decl) -> String {
    let of = |term| show(&outline.terms, None, term);
    let param = |it: &Param| {
        format!(
            "{} {}{}{}",
            of(it.ty),
            it.name,
            if it.optional { "=" } else { "" },
            if it.variadic { "…" } else { "" }
        )
    };
    let mut row = format!("{} {} {}|{}", decl.position.line, decl.kind.as_str(), decl.scope, decl.name);
    for (open, params, close) in [("<", &decl.generics, ">"), ("(", &decl.params, ")")] {
        if !params.is_empty() {
            write!(row, "{open}{}{close}", params.iter().map(param).join(", ")).unwrap();
        }
    }
    for (label, term) in
        [(":", decl.ty), (" of", decl.qualifier), (" bases", decl.bases), (" for", decl.specialises)]
    {
        if term.is_known() {
            write!(row, "{label} {}", of(term)).unwrap();
        }
    }
    let shared = (decl.flags - Flags::DEFINITION - Flags::PRIVATE).iter_names();
    let flags = shared.chain(OWN_FLAGS.into_iter().filter(|(_, flag)| decl.has(*flag)));
    let flags = flags.sorted_by_key(|(_, flag)| flag.bits()).map(|(name, _)| format!(" {name}")).join("");
    format!("{row}{flags}{}\n", if decl.is_definition() { "" } else { ";" })
}

fn check_decls(language: &'static Language, text: &str, expected: Expect) {
    let outline = extract(language, text).unwrap().outline;
    expected.assert_eq(&outline.decls().map(|(_, decl)| show_decl(&outline, decl)).join(""));
}

fn check_sites(language: &'static Language, text: &str, expected: Expect) {
    let bodies = extract(language, text).unwrap().bodies();
    let sites = bodies.iter().flat_map(|body| body.spelled_sites().map(move |site| (body, site)));
    let rows = sites.sorted_by_key(|(_, site)| site.position).map(|(body, site)| {
        format!("{} {:?} {}\n", site.position.line, site.access, show(&body.terms, Some(body), site.term))
    });
    expected.assert_eq(&rows.collect::<String>());
}

#[test]
fn members_carry_their_types_and_flags() {
    let text = "template <class T, int N = 2> class Box : public Base<T> {
  explicit Box(const T* const items[], ...);
  virtual ~Box() = default;
  virtual auto get(size_t at = 0) const& -> T& = 0;
  void put(Options options = {}, long unsigned n = 1) override;
  operator const char *() const;
  bool operator == (Box&&) = delete;
  static int count;
  void (*hook)(int), (Base::*method)();
  using Base<T>::size;
  friend void swap(Box&, Box&) {}
  friend int peek(Box);
  union { int whole; struct { char low; }; };
};
template <class T, int N> Box<T, N>::Box(void) {}
template <> struct Box<int>::Lid<char> {};
Lid::~Lid() = default;
Lid::Lid() = default;
Lid& Lid::operator=(Lid&&) = default;
Lid::operator bool() const { return true; }
void gone(int) = delete;
int Lid::count = 0;";
    check_decls(
        &CPP,
        text,
        expect![[r#"
        1 class |Box<? T, 'int' N=> bases (Base<(T)>) TEMPLATE
        2 method Box|Box(Array(Const(Pointer(Const(T)))) items, ? …) CONSTRUCTOR EXPLICIT;
        3 method Box|~Box VIRTUAL
        4 method Box|get(size_t at=): Reference(T) VIRTUAL ABSTRACT CONST LVALUE;
        5 method Box|put(Options options=, 'unsigned long' n=): 'void' VIRTUAL OVERRIDE;
        6 method Box|operator const char*: Pointer(Const('char')) CONST CONVERSION;
        7 method Box|operator==(RvalueReference(Box) ): 'bool' DELETED
        8 field Box|count: 'int' STATIC;
        9 field Box|hook: Pointer(Function(('int'), 'void'))
        9 field Box|method: Pointer(Function((), 'void'))
        10 using Box|size: Base<(T)>::size;
        11 function |swap(Reference(Box) , Reference(Box) ): 'void' FRIEND
        12 function |peek(Box ): 'int' HIDDEN FRIEND;
        13 union Box|(anonymous union) HIDDEN
        13 field Box|whole: 'int' TRANSPARENT
        13 struct Box|(anonymous struct) HIDDEN TRANSPARENT
        13 field Box|low: 'char' TRANSPARENT
        15 method Box|Box<? T, 'int' N> of Box<(T, N)> CONSTRUCTOR TEMPLATE
        16 struct Box|Lid of Box<('int')> for ('char') TEMPLATE
        17 method Lid|~Lid of Lid
        18 method Lid|Lid of Lid CONSTRUCTOR
        19 method Lid|operator=(RvalueReference(Lid) ): Reference(Lid) of Lid
        20 method Lid|operator bool: 'bool' of Lid CONST CONVERSION
        21 function |gone('int' ): 'void' DELETED
        22 field Lid|count: 'int' of Lid
    "#]],
    );
}

#[test]
fn namespaces_shape_scopes() {
    let text = r#"namespace a::b { inline namespace v1 { enum Color { Red }; } namespace { enum class E { X }; } }
namespace c = a::b;
using namespace a::b;
extern "C" { extern int shared; static auto own = 1; }
class Later;
const int limit = 3;
Pool pool(limit), make(Size);
void run() { struct Local { void go() {} }; using Id = int; int helper(int); Pool mine(size); }"#;
    check_decls(
        &CPP,
        text,
        expect![[r#"
            1 namespace |a
            1 namespace a|b
            1 namespace a::b|v1 INLINE
            1 enum a::b|Color
            1 enum_member a::b::Color|Red TRANSPARENT
            1 enum a::b|E INTERNAL SCOPED
            1 enum_member a::b::E|X INTERNAL
            2 namespace |c: a::b;
            3 using |: a::b;
            4 variable |shared: 'int';
            4 variable |own: Infer INTERNAL INFERRED
            5 class |Later HIDDEN;
            6 variable |limit: Const('int')
            7 variable |pool: Pool
            7 function |make(Size ): Pool;
            8 function |run: 'void'
            8 struct run|Local
            8 method run::Local|go: 'void'
            8 type run|Id: 'int'
            8 function run|helper('int' ): 'int';
        "#]],
    );
}

#[test]
fn c_types_take_their_names_from_typedefs() {
    let text = "typedef struct { int x; } Point, *PointRef;
typedef struct node { struct inner { enum { LEAF } tag; } in; struct other *next; } node;
typedef struct opaque opaque;
typedef union U { char c; } V;
struct { int on; } settings;
int old(a, b) char *b; { return a; }
int (*pick(void))(int);";
    check_decls(
        &C,
        text,
        expect![[r#"
            1 struct |Point
            1 field Point|x: 'int'
            1 type |PointRef: Pointer(Point)
            2 struct |node
            2 struct |inner
            2 enum |(type of tag) HIDDEN
            2 enum_member |LEAF TRANSPARENT
            2 field inner|tag: (type of tag)
            2 field node|in: inner
            2 field node|next: Pointer(other)
            3 struct |opaque HIDDEN;
            4 union |U
            4 field U|c: 'char'
            4 type |V: U
            5 struct |(type of settings) HIDDEN
            5 field (type of settings)|on: 'int'
            5 variable |settings: (type of settings)
            6 function |old('int' a, Pointer('char') b): 'int'
            7 function |pick: Pointer(Function(('int'), 'int'));
        "#]],
    );
}

#[test]
fn blocks_settle_which_names_are_locals() {
    let text = "void f(int a) {
  { auto a = make(); a.go(); }
  use(a, b, a::c, p->a);
  for (auto& [key, value] : table) value.go();
  if (long n = 1) use(n); else use(n);
  auto each = [q = n](char c) { return q; };
  each('c');
}";
    check_sites(
        &CPP,
        text,
        expect![[r#"
        2 Call make()
        2 Call a{Infer = make()}.go()
        3 Call use(a{'int'}, b, a::c, p->a)
        3 Read b
        3 Type a
        3 Read a::c
        3 Read p
        3 Read p->a
        4 Read table
        4 Call value{Infer = {Reference(Infer) = Element(table)}.1}.go()
        5 Call use(n{'long'})
        5 Call use(n{'long'})
        6 Read n
        7 Call each{Infer = Lambda((c{'char'}), TypeOf(q{Infer = n}))}(1:char)
    "#]],
    );
}

#[test]
fn constructions_are_calls_and_casts_are_not() {
    let text = "A::A() : Base(1), m_{2} {
  T plain; T one(1), *pointer(0); ns::T<U> two{1, 2};
  use(T{}, new T, new int[n], static_cast<T*>(x), (T)x, int(x), sizeof(T));
  x.operator=(y); p->~T(); p->Base::go();
  use(0, 1u, 3000000000, 0xFFFFFFFF, 1ll, 1.f, 1e3, L\"w\", nullptr);
}";
    check_sites(
        &CPP,
        text,
        expect![[r#"
            1 Type A
            1 Init Construct(Base, (1:int))
            1 Init Construct(m_, (1:int))
            2 Type T
            2 Call Construct(T, (1:int))
            2 Type ns
            2 Call Braced(Construct(ns::T<(U)>, (1:int, 1:int)))
            2 Type U
            3 Call use(Construct(T, ()), New(T, ()), New('int', ()), Cast(Pointer(T), x), Cast(T, x), Cast('int', x), 1:unsigned long)
            3 Call Braced(Construct(T, ()))
            3 Call New(T, ())
            3 Read n
            3 Type T
            3 Read x
            3 Type T
            3 Read x
            3 Read x
            3 Read T
            4 Read x
            4 Call x.operator=(y)
            4 Read y
            4 Read p
            4 Call p->~T()
            4 Read p
            4 Type Base
            4 Call Cast(Base, p).go()
            5 Call use(0:int, 1:unsigned int, 1:long, 1:unsigned int, 1:long long, 1:float, 1:double, text:wchar_t, Null)
        "#]],
    );
}

#[test]
fn access_follows_the_object_that_is_changed() {
    let text = "void f() { a.b = c; p->d++; e[i] += 1; use(&g.h); }
struct ops table[] = { { .open = my_open, .limits = { .most = 1 } } };";
    check_sites(
        &C,
        text,
        expect![[r#"
        1 Write a
        1 Write a.b
        1 Read c
        1 Read p
        1 Write p->d
        1 Write e
        1 Read i
        1 Call use(AddressOf(g.h))
        1 Address g
        1 Address g.h
        2 Type ops
        2 Init Index(Construct(Array(ops), ()), ?).open
        2 Read my_open
        2 Init Index(Construct(Array(ops), ()), ?).limits
        2 Init Index(Construct(Array(ops), ()), ?).limits.most
    "#]],
    );
}

#[test]
fn ambiguous_syntax_is_read_as_code() {
    let text = "void f(int a, int b) {
  Lock lock(mutex);
  Slice s(std::move(b), names[a], a * size(b));
  a * g(b);
  ns::run(a);
  at(a) = 1; ready && start(a); (*hook)(a);
  (max)(a, b);
  use((a) - b, (size_t)(a), a < b && c > (d), get<a>(t));
}";
    check_sites(
        &CPP,
        text,
        expect![[r#"
            2 Call Construct(Lock, (mutex))
            2 Read mutex
            3 Call Construct(Slice, (std::move(b{'int'}), Index(names, a{'int'}), [a{'int'} * size(b{'int'})]))
            3 Type std
            3 Call std::move(b{'int'})
            3 Read names
            3 Call size(b{'int'})
            4 Call g(b{'int'})
            5 Type ns
            5 Call ns::run(a{'int'})
            6 Call at(a{'int'})
            6 Read ready
            6 Call start(a{'int'})
            6 Call Parenthesised(hook)(a{'int'})
            7 Call Parenthesised(max)(a{'int'}, b{'int'})
            8 Call use([a{'int'} - b{'int'}], Cast(size_t, a{'int'}), [a{'int'} < ?](d), get<(a{'int'})>(t))
            8 Type size_t
            8 Read c
            8 Read d
            8 Call get<(a{'int'})>(t)
            8 Read t
        "#]],
    );
}

#[test]
fn valid_code_that_the_grammar_lacks_leaves_no_gap() {
    let text = "using Hook = Status (*)(Key key, size_t);
extern template class Vector<int>;
enum : unsigned char { One };
template <class T = Cache*> void* f(Options options = {}, int* = 0) {
  x.operator ==(y); x->Base::operator()(1);
  return new Node*[2];
}";
    check_decls(
        &CPP,
        text,
        expect![[r#"
            1 type |Hook: Pointer(Function((Key, size_t), Status))
            3 enum |(anonymous enum) HIDDEN
            3 enum_member |One TRANSPARENT
            4 function |f<? T=>(Options options=, Pointer('int') =): Pointer('void') TEMPLATE
        "#]],
    );
    check_sites(
        &CPP,
        text,
        expect![[r#"
            1 Type Status
            1 Type Key
            1 Type size_t
            2 Read Vector<('int')>
            4 Type Cache
            4 Type Options
            5 Read x
            5 Call x.operator==(y)
            5 Read y
            5 Read x
            5 Type Base
            5 Call Cast(Base, x).operator()(1:int)
            6 Type Node
        "#]],
    );
    assert_eq!(extract(&CPP, text).unwrap().outline.gaps, []);
}

#[test]
fn indentation_tells_where_a_brace_is_missing() {
    let body = |lines: &str| {
        format!("struct S {{\n  void f() {{\n{lines}\n  }}\n  int after;\n}};\nvoid g() {{}}\n")
    };
    let decls = |text: String| {
        let outline = extract(&CPP, &text).unwrap().outline;
        (outline.decls().map(|(_, decl)| show_decl(&outline, decl)).join(""), outline.gaps.len())
    };
    let (whole, _) = decls(body("    if (x) {\n    }"));
    assert_eq!(decls(body("    if (x) {\n      y();")), (whole.clone(), 1));
    assert_eq!(decls(body("      y();\n    }")), (whole, 1));
}

#[test]
fn macro_bodies_have_sites() {
    let text = "#define SIZE 0x10
#define ALIAS target
#define MASK HIGH & low(1)
#define GET(p, field) (lookup(p)->field + get_##field(#p))
#define RUN(x) do { \\
    step(x, SIZE); } while (0)
";
    check_decls(
        &C,
        text,
        expect![[r#"
        1 macro |SIZE: 16
        2 macro |ALIAS: target INFERRED
        3 macro |MASK INFERRED
        4 macro |GET(? p, ? field) INFERRED FUNCTION_LIKE PASTES
        5 macro |RUN(? x) FUNCTION_LIKE
    "#]],
    );
    check_sites(
        &C,
        text,
        expect![[r#"
        2 Read target
        3 Read HIGH
        3 Call low(1:int)
        4 Call lookup(p{?})
        6 Call step(x{?}, SIZE)
        6 Read SIZE
    "#]],
    );
}

#[test]
fn signatures_are_heads_on_one_line() {
    let text = "template <class T>\nstatic T pick(T a, // first\n  T b) { return a; }
struct S : B { virtual void f() = 0; int x = 1; };\ntypedef struct { int y; } P;";
    let outline = extract(&CPP, text).unwrap().outline;
    let row = |(_, decl): (_, &Decl)| {
        format!("{}-{} {}\n", decl.start_line, decl.end_line, outline.signature(decl))
    };
    expect![[r#"
        1-3 template <class T> static T pick(T a, T b)
        4-4 struct S : B
        4-4 virtual void f() = 0
        4-4 int x
        5-5 typedef struct {…} P
        5-5 int y
    "#]]
    .assert_eq(&outline.decls().map(row).join(""));
}

#[test]
fn broken_code_keeps_its_neighbours() {
    let text = "namespace n {\nstruct S {\n  void f() {\n    first(1 2);\n    second(;\n  }\n  void g() { third(); }\n};\nvoid h() {\n  if (x) {\n    fourth();\n";
    check_decls(
        &CPP,
        text,
        expect![[r#"
            1 namespace |n
            2 struct n|S
            3 method n::S|f: 'void'
            7 method n::S|g: 'void'
            9 function n|h: 'void'
        "#]],
    );
    check_sites(
        &CPP,
        text,
        expect![[r#"
            4 Call first(1:int)
            5 Call second()
            7 Call third()
            10 Read x
            11 Call fourth()
        "#]],
    );
    assert!(!extract(&CPP, text).unwrap().outline.gaps.is_empty());
}

fn depth(terms: &Terms, id: TermId) -> usize {
    let mut deepest = terms.items(id).iter().map(|&item| depth(terms, item)).max().unwrap_or(0);
    terms.get(id).map_children(|child| {
        deepest = deepest.max(depth(terms, child));
        child
    });
    deepest + 1
}

#[test]
fn long_chains_are_not_nesting() {
    let links = 3 * MAX_NESTING;
    let (sum, branches) = (" + a".repeat(links), " else if (b) {}".repeat(links));
    let facts = extract(&CPP, &format!("void f() {{ use(0{sum}); 0{sum}; if (0) {{}}{branches} }}")).unwrap();
    let bodies = facts.bodies();
    let body = bodies.iter().next().unwrap();
    assert_eq!(body.spelled_sites().count(), 3 * links + 1);
    assert!(depth(&body.terms, body.sites[0].term) < 210);
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let nested = |levels: usize| format!("int x = {}1{};", "f(".repeat(levels), ")".repeat(levels));
    let within = nested(MAX_NESTING / 2 - 2);
    let indexing_thread = std::thread::Builder::new().stack_size(64 << 20);
    assert!(indexing_thread.spawn(move || extract(&CPP, &within).is_ok()).unwrap().join().unwrap());
    assert_eq!(extract(&CPP, &nested(MAX_NESTING)).err(), Some(Refusal::TooDeep(MAX_NESTING)));
}
