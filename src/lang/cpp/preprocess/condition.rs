//! Evaluates `#if` tests in three-valued logic, and knows what this platform's compilers define.

use std::ffi::{c_int, c_long, c_uint, c_ulong};

use super::lexer::{Kind, Lexer, Token};
use super::tokens::Tokens;

const MAX_NESTING: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MacroState {
    /// With its value, if that is a known number.
    Defined(Option<i128>),
    Undefined,
    Unknown,
}

/// Whether a test holds. `None` if that rests on what is not known, or if the test is malformed.
pub fn evaluate(test: &str, macros: &mut dyn FnMut(&str) -> MacroState) -> Option<bool> {
    let tokens: Vec<Token> = Lexer::fragment(test, true).collect();
    let mut evaluator = Evaluator { tokens: &tokens, next: 0, macros };
    let value = evaluator.expression(0, 0).ok()?;
    value.filter(|_| evaluator.next == tokens.len()).map(|value| value != 0)
}

/// What compilers predefine, and builds conventionally pass, on the platform that runs this.
pub fn platform_macro(name: &str) -> MacroState {
    let is_defined = match name {
        "__GNUC__" if !cfg!(target_env = "msvc") => return MacroState::Defined(Some(12)),
        "_MSC_VER" if cfg!(target_env = "msvc") => return MacroState::Defined(Some(1930)),
        "__ORDER_LITTLE_ENDIAN__" => return MacroState::Defined(Some(1234)),
        "__ORDER_BIG_ENDIAN__" => return MacroState::Defined(Some(4321)),
        "__BYTE_ORDER__" if cfg!(target_endian = "little") => return MacroState::Defined(Some(1234)),
        "__BYTE_ORDER__" => return MacroState::Defined(Some(4321)),
        "CHAR_BIT" => return MacroState::Defined(Some(8)),
        "INT_MAX" => return MacroState::Defined(Some(c_int::MAX.into())),
        "UINT_MAX" => return MacroState::Defined(Some(c_uint::MAX.into())),
        "LONG_MAX" => return MacroState::Defined(Some(c_long::MAX.into())),
        "ULONG_MAX" => return MacroState::Defined(Some(c_ulong::MAX.into())),
        "LLONG_MAX" => return MacroState::Defined(Some(i64::MAX.into())),
        "ULLONG_MAX" => return MacroState::Defined(Some(u64::MAX.into())),
        "SIZE_MAX" | "UINTPTR_MAX" => return MacroState::Defined(Some(usize::MAX as i128)),
        "__STDC__" => true,
        "__GNUC__" | "_MSC_VER" | "_MSVC_LANG" => name == "_MSVC_LANG" && cfg!(target_env = "msvc"),
        "__GLIBC__" => {
            return if cfg!(target_os = "linux") { MacroState::Unknown } else { MacroState::Undefined };
        }
        "__LP64__" | "_LP64" => cfg!(all(unix, target_pointer_width = "64")),
        "__x86_64__" | "__x86_64" | "__amd64__" | "__amd64" => cfg!(all(unix, target_arch = "x86_64")),
        "_M_X64" | "_M_AMD64" => cfg!(all(windows, target_arch = "x86_64")),
        "__i386__" | "__i386" => cfg!(all(unix, target_arch = "x86")),
        "_M_IX86" => cfg!(all(windows, target_arch = "x86")),
        "__aarch64__" => cfg!(all(unix, target_arch = "aarch64")),
        "_M_ARM64" => cfg!(all(windows, target_arch = "aarch64")),
        "__arm__" | "_M_ARM" => cfg!(target_arch = "arm"),
        "__powerpc__" | "__powerpc64__" | "__ppc__" | "__ppc64__" | "__PPC64__" => {
            cfg!(target_arch = "powerpc64")
        }
        "__s390__" | "__s390x__" => cfg!(target_arch = "s390x"),
        "__riscv" => cfg!(target_arch = "riscv64"),
        "__loongarch__" | "__loongarch64" => cfg!(target_arch = "loongarch64"),
        "__MVS__" | "__DJGPP__" | "__TANDEM" | "__OS400__" | "__AMIGA__" | "__amigaos4__" | "__MORPHOS__"
        | "__BEOS__" | "__VXWORKS__" | "__vxworks" | "__QNXNTO__" | "__minix" | "__sgi" | "__osf__"
        | "__GNU__" | "__FreeBSD_kernel__" | "__MSYS__" | "__EMX__" | "__TURBOC__" | "__MWERKS__"
        | "__riscos__" | "__riscos" | "__SYMBIAN32__" | "__INTERIX" | "__serenity__" | "__wasi__"
        | "__wasm32__" | "__NetWare__" | "__PASE__" | "__ZEPHYR__" | "__rtems__" | "__NuttX__"
        | "__AVR__" | "__XTENSA__" | "__alpha__" | "__hppa__" | "__m68k__" | "__sparc" | "__SVR4"
        | "_WIN32_WCE" | "__BIONIC__" | "__native_client__" | "__SWITCH__" | "__vita__" | "__3DS__"
        | "__ORBIS__" | "__illumos__" | "__Plan9__" | "__DOS__" => false,
        "__mips__" | "__sparc__" | "__ia64__" | "__wasm__" | "__EMSCRIPTEN__" | "__BORLANDC__"
        | "__WATCOMC__" | "__SUNPRO_C" | "__SUNPRO_CC" | "__IBMCPP__" | "__INTEL_COMPILER" | "__CUDACC__"
        | "__OBJC__" | "__ASSEMBLER__" | "__ASSEMBLY__" | "DOXYGEN" | "SWIG" => false,
        _ => match system_named(name).and_then(is_this_system) {
            Some(is_defined) => is_defined,
            None => return MacroState::Unknown,
        },
    };
    if is_defined { MacroState::Defined(Some(1)) } else { MacroState::Undefined }
}

/// The `WIN` of `OS_WIN`, `Q_OS_WIN` and `APP_PLATFORM_WIN`, or the `linux` of `__linux__`.
fn system_named(name: &str) -> Option<&str> {
    let Some((head, system)) = name.trim_matches('_').rsplit_once('_') else {
        return (name.starts_with('_') || matches!(name, "WIN32" | "WIN64" | "ANDROID" | "CYGWIN"))
            .then(|| name.trim_matches('_'));
    };
    let marker = head.rsplit('_').next();
    (matches!(marker, Some("OS" | "PLATFORM" | "USE")) && !head.contains("NO_")).then_some(system)
}

fn is_this_system(system: &str) -> Option<bool> {
    Some(match system.to_ascii_lowercase().as_str() {
        "win" | "win32" | "win64" | "windows" => cfg!(windows),
        "mingw32" | "mingw64" | "mingw" => cfg!(all(windows, target_env = "gnu")),
        "linux" => cfg!(target_os = "linux"),
        "unix" | "posix" => cfg!(unix),
        "apple" | "mach" | "mac" | "macos" | "macosx" | "osx" | "darwin" => cfg!(target_os = "macos"),
        "android" => cfg!(target_os = "android"),
        "freebsd" => cfg!(target_os = "freebsd"),
        "netbsd" => cfg!(target_os = "netbsd"),
        "openbsd" => cfg!(target_os = "openbsd"),
        "dragonfly" | "dragonflybsd" => cfg!(target_os = "dragonfly"),
        "sun" | "solaris" => cfg!(any(target_os = "solaris", target_os = "illumos")),
        "cygwin" | "aix" | "hpux" | "haiku" | "fuchsia" | "ios" | "qnx" | "vms" | "msdos" | "os2" => false,
        _ => return None,
    })
}

struct Malformed;

/// A number, or `None` for one that is not known.
type Value = Option<i128>;

struct Evaluator<'a> {
    tokens: &'a [Token<'a>],
    next: usize,
    macros: &'a mut dyn FnMut(&str) -> MacroState,
}

impl Evaluator<'_> {
    fn take(&mut self, text: &str) -> bool {
        let is_next = self.tokens.token(self.next).text == text;
        self.next += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, text: &str) -> Result<(), Malformed> {
        self.take(text).then_some(()).ok_or(Malformed)
    }

    fn expression(&mut self, weakest: u8, depth: usize) -> Result<Value, Malformed> {
        let mut left = self.operand(depth)?;
        loop {
            let (operator, length) =
                match (self.tokens.token(self.next).text, self.tokens.token(self.next + 1).text) {
                    (">", ">") => (">>", 2),
                    (operator, _) => (operator, 1),
                };
            let Some(strength) = strength(operator).filter(|&strength| strength >= weakest) else {
                return Ok(left);
            };
            self.next += length;
            left = if operator == "?" {
                let yes = self.expression(0, depth + 1)?;
                self.expect(":")?;
                let no = self.expression(0, depth + 1)?;
                left.and_then(|test| if test != 0 { yes } else { no })
            } else {
                apply(operator, left, self.expression(strength + 1, depth + 1)?)
            };
        }
    }

    fn operand(&mut self, depth: usize) -> Result<Value, Malformed> {
        let token = *self.tokens.get(self.next).filter(|_| depth < MAX_NESTING).ok_or(Malformed)?;
        self.next += 1;
        Ok(match token.text {
            "!" | "not" => self.operand(depth + 1)?.map(|value| i128::from(value == 0)),
            "-" => self.operand(depth + 1)?.map(i128::wrapping_neg),
            "~" => self.operand(depth + 1)?.map(|value| !value),
            "+" => self.operand(depth + 1)?,
            "(" => {
                let value = self.expression(0, depth + 1)?;
                self.expect(")")?;
                value
            }
            "defined" => self.defined()?,
            "true" | "false" => Some(i128::from(token.text == "true")),
            _ if token.kind == Kind::Number => number(token.text),
            _ if !token.is_word() => return Err(Malformed),
            name => {
                self.next = self.tokens.after_use(self.next - 1);
                match (self.macros)(name) {
                    MacroState::Defined(value) => value,
                    MacroState::Undefined => Some(0),
                    MacroState::Unknown => None,
                }
            }
        })
    }

    fn defined(&mut self) -> Result<Value, Malformed> {
        let is_bracketed = self.take("(");
        let name = self.tokens.get(self.next).filter(|name| name.is_word()).ok_or(Malformed)?;
        self.next += 1;
        if is_bracketed {
            self.expect(")")?;
        }
        let state = (self.macros)(name.text);
        Ok((state != MacroState::Unknown).then_some(i128::from(state != MacroState::Undefined)))
    }
}

fn strength(operator: &str) -> Option<u8> {
    Some(match operator {
        "?" => 0,
        "||" | "or" => 1,
        "&&" | "and" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}

fn apply(operator: &str, left: Value, right: Value) -> Value {
    let either_is = |truth| [left, right].iter().flatten().any(|&value| (value != 0) == truth);
    match operator {
        "||" | "or" if either_is(true) => return Some(1),
        "&&" | "and" if either_is(false) => return Some(0),
        _ => {}
    }
    let (left, right) = (left?, right?);
    match operator {
        "||" | "or" => Some(0),
        "&&" | "and" => Some(1),
        "|" => Some(left | right),
        "^" => Some(left ^ right),
        "&" => Some(left & right),
        "==" => Some((left == right).into()),
        "!=" => Some((left != right).into()),
        "<" => Some((left < right).into()),
        ">" => Some((left > right).into()),
        "<=" => Some((left <= right).into()),
        ">=" => Some((left >= right).into()),
        "<<" => left.checked_shl(right.try_into().ok()?),
        ">>" => left.checked_shr(right.try_into().ok()?),
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        _ => left.checked_rem(right),
    }
}

/// The value of an integer literal.
pub fn number(literal: &str) -> Option<i128> {
    let digits = literal.trim_end_matches(['u', 'U', 'l', 'L']).replace('\'', "");
    match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => i128::from_str_radix(&digits[2..], 16).ok(),
        [b'0', b'b' | b'B', ..] => i128::from_str_radix(&digits[2..], 2).ok(),
        [b'0', ..] => i128::from_str_radix(&digits, 8).ok(),
        _ => digits.parse().ok(),
    }
}
