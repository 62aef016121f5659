//! Macros that the project does not define, and forms that the grammars lack.

use expect_test::expect;

use super::check;

#[test]
fn annotations_leave_a_type_and_a_name() {
    check(
        r#"
//- a.cc
class GAME_API Hero final : public Actor {
  GAME_API Hero(int lives) LOCKS(mu) : lives_{lives} {}
  GAME_API static Hero *make(_In_ const char *name, _Out_writes_(n) DWORD *ids, int n UNUSED);
  Item &operator[](int slot) NO_THROW;
  Item held_ GUARDED_BY(mu);
  Hero *(GAME_CALL *spawn)(int);
  DWORD FLAGS;
};
enum Mood { Calm DEPRECATED = 1, Cross };
HRESULT
SDK_Start(int flags) { return 0; }
int SDK_Stop(int flags) NO_THROW MUST_USE;
"#,
        expect![[r#"
            class Hero final : public Actor {
            Hero(int lives) : lives_{lives} {}
            static Hero *make( const char *name, DWORD *ids, int n );
            Item &operator[](int slot) ;
            Item held_ ;
            Hero *( *spawn)(int);
            DWORD FLAGS;
            };
            enum Mood { Calm = 1, Cross };
            HRESULT
            SDK_Start(int flags) { return 0; }
            int SDK_Stop(int flags) ;
            aside: mu
            aside: mu
        "#]],
    );
}

#[test]
fn qt_sections_and_signals() {
    check(
        r#"
//- a.cc
class Kettle {
  Q_OBJECT
  Q_PROPERTY(int heat READ heat)
  Q_DISABLE_COPY(Kettle)
signals:
  void boiled();
public slots:
  void boil() { foreach (const Cup &cup, cups) emit boiled(); }
};
"#,
        expect![[r#"
            class Kettle {
            public :
            void boiled();
            public :
            void boil() { for (const Cup &cup : cups) boiled(); }
            };
            aside: Q_DISABLE_COPY(Kettle)
        "#]],
    );
}

#[test]
fn kernel_style() {
    check(
        r#"
//- a.c
static DEFINE_MUTEX(lock);
static int debug __read_mostly = 1;
struct packet { void __iomem *base; int :4; } __packed;
static int __init start(const char __user *name) __acquires(lock)
{
  list_for_each_entry(item, &items, node) { use((__force u32)item); }
  for_each_cpu(cpu)
    use(va_arg(list, char *), min_t(unsigned long, a, b));
  asm volatile("nop" : "=r"(out) : "r"(in()));
  printk(KERN_INFO "%" PRIu64, 1);
}
module_init(start)
"#,
        expect![[r#"
            static int debug = 1;
            struct packet { void *base; int ; } ;
            static int start(const char *name)
            {
            while ( list_for_each_entry(item, &items, node) ) { use(( u32)item); }
            while ( for_each_cpu(cpu) )
            use(va_arg(list, sizeof ( char * ) ), min_t( sizeof ( unsigned long ) , a, b));
            (out) , (in()) ;
            printk( "%" , 1);
            }
            aside: DEFINE_MUTEX(lock)
            aside: lock
            aside: module_init(start)
        "#]],
    );
}

#[test]
fn tests_and_registrations() {
    check(
        r#"
//- a.cc
TEST_F(Doors, Open) {
  ASSERT_OK_AND_ASSIGN(auto key, find());
  EXPECT_DEATH(Door door(key), "");
  UNUSED(key)
}
TEST_CASE("shuts at 9", "[doors]") { SECTION("late") { shut(); } }
BENCHMARK(open_fast)->Arg(1);
DEFINE_int32(doors, 2, "How many.");
"#,
        expect![[r#"
            void Open ( ) {
            auto key = find() ;
            EXPECT_DEATH( { Door door(key) ; } , "");
            UNUSED(key) ;
            }
            void shuts_at_9 ( ) { while ( SECTION("late") ) { shut(); } }
            int32_t FLAGS_doors = 2 ;
            aside: BENCHMARK(open_fast)->Arg(1)
            test: void Open ( ) in Some("Doors")
            test: void shuts_at_9 ( ) in None
        "#]],
    );
}

#[test]
fn comparisons_are_no_declarations() {
    check(
        r#"
//- a.cc
Range::Range() : fits_(BIT(1) * low < high && top > MAX_TOP && wide) {
  if (low < high && top > bottom && wide) use(low < 1, top > bottom);
}
"#,
        expect![[r#"
            Range::Range() : fits_(BIT(1) * low < high && top > MAX_TOP && wide) {
            if (low < high && top > bottom && wide) use(low < 1, top > bottom);
            }
        "#]],
    );
}

#[test]
fn old_style_definitions_become_prototypes() {
    check(
        r#"
//- a.c
char **split(text, parts, count, done)
  char *text, **parts;
  int (*done)();
{ return parts; }
static last() { return 0; }
int join OF((char **parts));
"#,
        expect![[r#"
            char **split( char *text , char **parts , int count, int (*done)() )
            { return parts; }
            static int last() { return 0; }
            int join (char **parts) ;
        "#]],
    );
}

#[test]
fn newer_and_rarer_cpp() {
    check(
        r#"
//- a.cc
template <typename T = Item *> struct Box {
  void fill(this Box &self, Options options = {}, Kinds kinds = {Small});
  void run() {
    (this->*step)(typename T::Tag(), unsigned{1});
    if consteval { early(); } else { late(); }
    const Box &same(*this);
    use(ready ? (a = first(), &a) : nullptr);
  }
};
"#,
        expect![[r#"
            template <typename T = Item > struct Box {
            void fill( Box &self, Options options = ( 0 ) , Kinds kinds = ( Small ) );
            void run() {
            (this % step)( T::Tag(), int {1});
            if ( true ) { early(); } else { late(); }
            const Box &same = (*this);
            use(ready ? ( ( a = first() ) , &a) : nullptr);
            }
            };
        "#]],
    );
}
