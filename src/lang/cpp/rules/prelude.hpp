// As much of the C and C++ libraries as typing a receiver or choosing an overload needs.
// A call that binds to anything here is external, and so is any member of these types that is left out.
// Widths are those of 64-bit Unix.

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t, pid_t;
typedef long int64_t, intptr_t, ptrdiff_t, ssize_t, intmax_t, off_t, time_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t, mode_t;
typedef unsigned long uint64_t, uintptr_t, size_t, uintmax_t;

extern int errno;
const int INT_MAX, INT_MIN, INT32_MAX;
const unsigned int UINT_MAX, UINT32_MAX;
const long LONG_MAX, INT64_MAX;
const unsigned long SIZE_MAX, ULONG_MAX, UINT64_MAX;
const int __LINE__;
const char *const __FILE__, *const __func__;

void *malloc(...), *calloc(...), *realloc(...), *memcpy(...), *memmove(...), *memset(...), *memchr(...), *mmap(...);
char *strchr(...), *strrchr(...), *strstr(...), *strcpy(...), *strncpy(...), *strcat(...), *strdup(...),
    *strerror(...), *getenv(...);
size_t strlen(...), strnlen(...), fread(...), fwrite(...);
ssize_t read(...), write(...), pread(...), pwrite(...);
int strcmp(...), strncmp(...), strcasecmp(...), strncasecmp(...), memcmp(...), atoi(...), printf(...), fprintf(...),
    sprintf(...), snprintf(...), vsnprintf(...), sscanf(...), open(...), close(...), rand(...), isspace(...),
    isdigit(...), isalpha(...), tolower(...), toupper(...);
long strtol(...), atol(...);
double strtod(...), atof(...), pow(...), sqrt(...), floor(...), ceil(...);
void free(...), abort(...), exit(...), assert(...), qsort(...);

namespace std {

using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::ptrdiff_t; using ::intptr_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::size_t; using ::uintptr_t;
using ::strlen; using ::strcmp; using ::memcmp; using ::strerror; using ::getenv;

// Utilities.

template <class T> T &&move(T &value);
template <class T> T &&forward(...);
template <class T> T &&declval();
template <class T> T *addressof(T &value);
template <class T> const T &as_const(T &value);
template <class T> T &ref(T &value);
template <class T> const T &cref(T &value);
template <class T> T exchange(T &value, ...);
template <class T> const T &min(const T &one, ...);
template <class T> const T &max(const T &one, ...);
template <class T> const T &clamp(const T &value, ...);
template <class T> T &get(...);
template <class T> T *get_if(...);
template <class T> T any_cast(...);
template <class T> struct type_identity { typedef T type; };
template <class T> struct remove_reference { typedef T type; };
template <class T> struct remove_reference<T &> { typedef T type; };
template <class T> struct remove_reference<T &&> { typedef T type; };
template <class T> struct remove_const { typedef T type; };
template <class T> struct remove_const<const T> { typedef T type; };
template <class T> struct remove_pointer { typedef T type; };
template <class T> struct remove_pointer<T *> { typedef T type; };
template <class T> struct remove_pointer<T *const> { typedef T type; };
template <class T> struct remove_extent { typedef T type; };
template <class T> struct remove_extent<T[]> { typedef T type; };
template <class T> struct remove_cv : remove_const<T> {};
template <class T> struct remove_volatile { typedef T type; };
template <class T> struct remove_cvref : remove_const<typename remove_reference<T>::type> {};
template <class T> struct decay : remove_cvref<T> {};
template <class T> struct add_const { typedef const T type; };
template <class T> struct add_pointer { typedef typename remove_reference<T>::type *type; };
template <class T> struct add_lvalue_reference { typedef T &type; };
template <class T> struct add_rvalue_reference { typedef T &&type; };
template <bool B, class T, class F> struct conditional;
template <class T, class F> struct conditional<true, T, F> { typedef T type; };
template <class T, class F> struct conditional<false, T, F> { typedef F type; };
template <bool B, class T, class F> using conditional_t = typename conditional<B, T, F>::type;
template <class T> using type_identity_t = typename type_identity<T>::type;
template <class T> using remove_reference_t = typename remove_reference<T>::type;
template <class T> using remove_const_t = typename remove_const<T>::type;
template <class T> using remove_pointer_t = typename remove_pointer<T>::type;
template <class T> using remove_extent_t = typename remove_extent<T>::type;
template <class T> using remove_cv_t = typename remove_cv<T>::type;
template <class T> using remove_cvref_t = typename remove_cvref<T>::type;
template <class T> using decay_t = typename decay<T>::type;
template <class T> using add_const_t = typename add_const<T>::type;
template <class T> using add_pointer_t = typename add_pointer<T>::type;
template <class T> using add_lvalue_reference_t = typename add_lvalue_reference<T>::type;
template <class T> using add_rvalue_reference_t = typename add_rvalue_reference<T>::type;
template <bool B, class T = void> using enable_if_t = T;
template <bool B, class T = void> struct enable_if { typedef T type; };
template <class T> struct numeric_limits { static T min(); static T max(); static T lowest(); };

template <class A, class B> struct pair {
  pair();
  pair(const A &, const B &);
  template <class X, class Y> pair(const pair<X, Y> &);
  typedef A first_type;
  typedef B second_type;
  A first;
  B second;
};
template <class A, class B> pair<A, B> make_pair(A, B);
template <class... T> struct tuple {};
template <class Signature> struct function { function(nullptr_t); };
template <class T> struct reference_wrapper { typedef T type; reference_wrapper(T &); T &get() const; operator T &() const; };

struct nullopt_t {};
const nullopt_t nullopt;
template <class T> struct optional {
  typedef T value_type;
  optional();
  optional(nullopt_t);
  optional(const T &);
  T *operator->(); const T *operator->() const;
  T &operator*(); const T &operator*() const;
  T &value(); const T &value() const;
  T &emplace(...);
  T value_or(...) const;
  bool has_value() const;
};
template <class T> optional<T> make_optional(T);
template <class T, class E> struct expected : optional<T> { E &error() const; };

template <class T> struct atomic {
  operator T() const;
  T operator->() const;
  T load(...) const; T exchange(...); T fetch_add(...); T fetch_sub(...);
  void store(...);
};
typedef atomic<bool> atomic_bool;
typedef atomic<int> atomic_int;
template <class T> struct future { T get(); void wait(); };
template <class T> struct promise { future<T> get_future(); };
struct mutex { void lock(); void unlock(); };
struct thread { void join(); };
struct exception { const char *what() const; };

// Pointers.

template <class T> struct pointer_ {
  typedef T element_type;
  typedef T *pointer;
  T *operator->() const; T &operator*() const; T &operator[](size_t) const;
  T *get() const;
  void reset(...); void swap(...);
};
template <class T> struct pointer_<T[]> { typedef T element_type; typedef T *pointer; T &operator[](size_t) const; T *get() const; T *release(); };
template <class T, class Deleter = void> struct unique_ptr : pointer_<T> {
  unique_ptr();
  unique_ptr(nullptr_t);
  T *release();
};
template <class T> struct shared_ptr : pointer_<T> { shared_ptr(); shared_ptr(nullptr_t); };
template <class T> struct weak_ptr { shared_ptr<T> lock() const; };
template <class T> struct enable_shared_from_this { shared_ptr<T> shared_from_this() const; };
template <class T> unique_ptr<T> make_unique(...);
template <class T> shared_ptr<T> make_shared(...);
template <class T> shared_ptr<T> static_pointer_cast(...);
template <class T> shared_ptr<T> dynamic_pointer_cast(...);
template <class T> shared_ptr<T> const_pointer_cast(...);

// Iterators and the algorithms that return one.

template <class T> struct iterator_ {
  typedef T value_type;
  typedef T &reference;
  typedef T *pointer;
  T *operator->() const; T &operator*() const; T &operator[](long) const;
  iterator_ operator+(long) const; iterator_ operator-(long) const;
  long operator-(iterator_) const;
  iterator_ base() const;
};
template <class T> struct reverse_ : iterator_<T> {};
template <class I> I next(I, ...);
template <class I> I prev(I, ...);
template <class I> I find(I, ...);
template <class I> I find_if(I, ...);
template <class I> I find_if_not(I, ...);
template <class I> I lower_bound(I, ...);
template <class I> I upper_bound(I, ...);
template <class I> I min_element(I, ...);
template <class I> I max_element(I, ...);
template <class I> I remove_if(I, ...);
template <class I> I unique(I, ...);
template <class I> pair<I, I> equal_range(I, ...);
template <class C> auto begin(C &range) -> decltype(range.begin());
template <class C> auto end(C &range) -> decltype(range.end());
long distance(...);

// Containers.

template <class T> struct initializer_list { const T *begin() const; const T *end() const; size_t size() const; };

template <class T> struct range_ {
  typedef T value_type;
  typedef T &reference;
  typedef const T &const_reference;
  typedef T *pointer;
  typedef const T *const_pointer;
  typedef size_t size_type;
  typedef long difference_type;
  typedef iterator_<T> iterator;
  typedef iterator_<const T> const_iterator;
  typedef reverse_<T> reverse_iterator;
  typedef reverse_<const T> const_reverse_iterator;
  iterator begin(); const_iterator begin() const; const_iterator cbegin() const;
  iterator end(); const_iterator end() const; const_iterator cend() const;
  reverse_iterator rbegin(); const_reverse_iterator rbegin() const; const_reverse_iterator crbegin() const;
  reverse_iterator rend(); const_reverse_iterator rend() const; const_reverse_iterator crend() const;
  iterator erase(...);
  size_t size() const; size_t capacity() const;
  bool empty() const;
  void clear(); void reserve(...); void resize(...); void assign(...); void swap(...);
};

template <class T> struct sequence_ : range_<T> {
  T &operator[](size_t); const T &operator[](size_t) const;
  T &at(size_t); const T &at(size_t) const;
  T &front(); const T &front() const;
  T &back(); const T &back() const;
  T *data(); const T *data() const;
  T &emplace_back(...); T &emplace_front(...);
  iterator_<T> insert(...); iterator_<T> emplace(...);
  void push_back(...); void pop_back(); void push_front(...); void pop_front();
};
template <class T> struct vector : sequence_<T> { vector(); vector(initializer_list<T>); };
template <class T> struct deque : sequence_<T> {};
template <class T> struct list : sequence_<T> {};
template <class T> struct forward_list : sequence_<T> {};
template <class T> struct array : sequence_<T> {};
template <class T> struct span : sequence_<T> { template <class R> span(R &&); };
template <class T> struct queue : sequence_<T> { void push(...); void pop(); };
template <class T> struct stack { T &top() const; size_t size() const; bool empty() const; };
template <class T> struct priority_queue : stack<const T> {};

template <class T> struct keyed_ : range_<T> {
  iterator_<T> find(...); iterator_<const T> find(...) const;
  iterator_<T> lower_bound(...); iterator_<const T> lower_bound(...) const;
  iterator_<T> upper_bound(...); iterator_<const T> upper_bound(...) const;
  pair<iterator_<T>, iterator_<T>> equal_range(...) const;
  pair<iterator_<T>, bool> insert(...), emplace(...), try_emplace(...), insert_or_assign(...);
  size_t count(...) const;
  bool contains(...) const;
};
template <class K> struct set : keyed_<const K> { set(); set(initializer_list<K>); };
template <class K> struct multiset : keyed_<const K> {};
template <class K> struct unordered_set : keyed_<const K> { unordered_set(); unordered_set(initializer_list<K>); };
template <class K> struct unordered_multiset : keyed_<const K> {};

template <class K, class V> struct mapping_ : keyed_<pair<const K, V>> {
  typedef K key_type;
  typedef V mapped_type;
  V &operator[](const K &);
  V &at(const K &); const V &at(const K &) const;
};
template <class K, class V> struct map : mapping_<K, V> { map(); map(initializer_list<pair<K, V>>); };
template <class K, class V> struct unordered_map : mapping_<K, V> {
  unordered_map();
  unordered_map(initializer_list<pair<K, V>>);
};
template <class K, class V> struct multimap : mapping_<K, V> {};
template <class K, class V> struct unordered_multimap : mapping_<K, V> {};

// Strings and streams.

template <class C> struct text_ : range_<C> {
  static const size_t npos;
  const C *data() const;
  const C &front() const; const C &back() const;
  size_t length() const; size_t find(...) const; size_t rfind(...) const;
  size_t find_first_of(...) const; size_t find_last_of(...) const;
  size_t find_first_not_of(...) const; size_t find_last_not_of(...) const;
  int compare(...) const;
};
template <class C> struct basic_string_view : text_<C> {
  basic_string_view();
  basic_string_view(const C *);
  basic_string_view(const C *, size_t);
  const C &operator[](size_t) const;
  basic_string_view substr(...) const;
};
template <class C> struct basic_string : text_<C> {
  basic_string();
  basic_string(const C *);
  basic_string(const C *, size_t);
  basic_string(size_t, C);
  operator basic_string_view<C>() const;
  C &operator[](size_t); const C &operator[](size_t) const;
  C &at(size_t); const C &at(size_t) const;
  C *data(); const C *data() const;
  const C *c_str() const;
  basic_string substr(...) const;
  basic_string &append(...); basic_string &assign(...); basic_string &replace(...);
};
template <class C, class T> basic_string<C> operator+(const basic_string<C> &, const T &);
template <class C> basic_string<C> operator+(const C *, const basic_string<C> &);
template <class C> basic_string<C> operator+(C, const basic_string<C> &);
typedef basic_string<char> string;
typedef basic_string<wchar_t> wstring;
typedef basic_string_view<char> string_view;
string to_string(...), format(...);
int stoi(...);
long stol(...);
unsigned long stoul(...);
unsigned long long stoull(...);
double stod(...);

struct ostream { ostream &operator<<(...); void flush(); void write(...); };
struct istream { istream &operator>>(...); void read(...); };
struct ostringstream : ostream { string str() const; };
struct istringstream : istream { string str() const; };
struct stringstream : istream, ostream { string str() const; };
struct ofstream : ostream { void close(); };
struct ifstream : istream { void close(); };
ostream cout, cerr, clog;
istream cin;

}
