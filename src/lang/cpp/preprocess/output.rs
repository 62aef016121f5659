//! A growing list of tokens that knows what kind of place its end is in.

use super::lexer::{Kind, Token};
use super::tokens::Tokens;

/// A brace is judged by this many tokens before it at most, which bounds the work.
const MAX_HEAD_TOKENS: usize = 1024;

/// What lies in more brackets than this is copied as it is, which bounds the work.
const MAX_REPAIRED_DEPTH: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// Also the file itself, and `extern "C"`.
    Namespace,
    Class,
    Enum,
    Block,
    /// The braces of an initialiser.
    List,
    /// Parentheses or square brackets.
    Brackets,
}

#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub place: Place,
    /// Where its opening bracket stands.
    pub open: usize,
    /// Where its unfinished declaration, statement or item starts.
    pub start: usize,
    /// Whether that has come to an expression: an initialiser, an argument or a returned value.
    pub in_expression: bool,
    /// Whether the brackets themselves stand in an expression.
    holds_expressions: bool,
    pub class_name: &'a str,
}

pub(super) struct Output<'a> {
    pub tokens: Vec<Token<'a>>,
    pub frame: Frame<'a>,
    outer: Vec<Frame<'a>>,
    /// The frame that the last closing bracket ended.
    pub closed: Frame<'a>,
    /// Whether the next token starts a line, in the place of one that was dropped.
    pub starts_line: bool,
}

/// A state to go back to.
pub(super) struct Mark<'a>(pub usize, Frame<'a>, Vec<Frame<'a>>);

impl<'a> Output<'a> {
    pub fn with_capacity(capacity: usize) -> Output<'a> {
        let frame = Frame {
            place: Place::Namespace,
            open: 0,
            start: 0,
            in_expression: false,
            holds_expressions: false,
            class_name: "",
        };
        Output {
            tokens: Vec::with_capacity(capacity),
            frame,
            outer: Vec::new(),
            closed: frame,
            starts_line: false,
        }
    }

    pub fn last(&self) -> &Token<'a> {
        self.tokens.before(self.tokens.len())
    }

    /// The unfinished declaration, statement or item.
    pub fn head(&self) -> &[Token<'a>] {
        &self.tokens[self.frame.start.max(self.tokens.len().saturating_sub(MAX_HEAD_TOKENS))..]
    }

    pub fn is_at_start(&self) -> bool {
        self.frame.start == self.tokens.len()
    }

    pub fn holds_declarations(&self) -> bool {
        matches!(self.frame.place, Place::Namespace | Place::Class)
    }

    pub fn is_too_deep(&self) -> bool {
        self.outer.len() > MAX_REPAIRED_DEPTH
    }

    pub fn mark(&self) -> Mark<'a> {
        Mark(self.tokens.len(), self.frame, self.outer.clone())
    }

    pub fn go_back(&mut self, Mark(length, frame, outer): Mark<'a>) {
        self.tokens.truncate(length);
        (self.frame, self.outer) = (frame, outer);
    }

    pub fn push(&mut self, mut token: Token<'a>) {
        token.starts_line = std::mem::take(&mut self.starts_line);
        match token.kind {
            Kind::Open => return self.open(token),
            Kind::Close => return self.close(token),
            _ => self.tokens.push(token),
        }
        match (token.kind, token.text) {
            (Kind::Operator, ";") => {
                if self.frame.place == Place::List {
                    (self.frame.place, self.frame.holds_expressions) = (Place::Block, false);
                }
                self.restart();
            }
            (Kind::Operator, ",")
                if matches!(self.frame.place, Place::Enum | Place::List | Place::Brackets) =>
            {
                self.restart()
            }
            (Kind::Operator, "=") => {
                self.frame.in_expression = self.frame.in_expression || self.starts_value()
            }
            (Kind::Operator, "+=" | "-=" | "|=" | "&=" | "<<") if self.frame.place == Place::Block => {
                self.frame.in_expression = true;
            }
            (Kind::Operator, ":") if self.ends_label() => self.restart(),
            (Kind::Control, "else" | "do") => self.restart(),
            (Kind::Control, "return" | "throw" | "co_return") if self.frame.place == Place::Block => {
                self.frame.in_expression = true;
            }
            _ => {}
        }
    }

    fn restart(&mut self) {
        self.frame.start = self.tokens.len();
        self.frame.in_expression = self.frame.holds_expressions;
    }

    /// Whether the `=` that ends the output is followed by a value, not by a type or parameters.
    fn starts_value(&self) -> bool {
        let head = self.head();
        head.before(head.len() - 1).text != "operator"
            && after_template_heads(head).is_some_and(|start| head.token(start).text != "using")
    }

    fn ends_label(&self) -> bool {
        let head = self.head();
        match self.frame.place {
            Place::Class => {
                head.len() <= 2
                    || matches!(
                        head[head.len() - 2].text,
                        "public" | "private" | "protected" | "signals" | "slots"
                    )
            }
            Place::Block => head.len() == 2 || head[0].text == "case",
            _ => false,
        }
    }

    fn open(&mut self, token: Token<'a>) {
        let (place, class_name) = if token.text == "{" { self.brace_place() } else { (Place::Brackets, "") };
        let in_expression = match place {
            Place::List => true,
            Place::Brackets => {
                self.frame.in_expression
                    || self.frame.place == Place::Block
                    || token.text == "["
                    || self.opens_arguments()
            }
            _ => false,
        };
        self.outer.push(self.frame);
        let open = self.tokens.len();
        self.frame = Frame {
            place,
            open,
            start: open + 1,
            in_expression,
            holds_expressions: in_expression,
            class_name,
        };
        self.tokens.push(token);
    }

    /// Whether a parenthesis among declarations holds values, as that of a member's initialiser does.
    fn opens_arguments(&self) -> bool {
        let head = self.head();
        matches!(self.last().text, "static_assert" | "noexcept" | "decltype" | "sizeof")
            || self.holds_declarations()
                && head.windows(2).any(|pair| pair[1].text == ":" && matches!(pair[0].text, ")" | "noexcept"))
    }

    fn close(&mut self, token: Token<'a>) {
        self.tokens.push(token);
        if token.text == "}" {
            // A parenthesis that was left open ends with its block.
            while self.frame.place == Place::Brackets {
                let Some(outer) = self.outer.pop() else { break };
                self.frame = outer;
            }
        } else if self.frame.place != Place::Brackets {
            return;
        }
        let Some(outer) = self.outer.pop() else { return self.restart() };
        self.closed = std::mem::replace(&mut self.frame, outer);
        let ends_statement = match self.closed.place {
            Place::Namespace | Place::Block => !outer.in_expression && outer.place != Place::Brackets,
            Place::Brackets if outer.place == Place::Block && self.closed.open <= outer.start + 2 => {
                matches!(self.tokens[outer.start].text, "if" | "for" | "while" | "switch" | "catch")
            }
            _ => false,
        };
        if ends_statement {
            self.restart();
        }
    }

    /// What a brace opens here, and the name of the class if it is one.
    fn brace_place(&self) -> (Place, &'a str) {
        let last = self.last();
        if self.frame.in_expression || matches!(self.frame.place, Place::Brackets | Place::Enum) {
            let is_lambda =
                last.text == "]" || (last.text == ")" && self.tokens.before(self.closed.open).text == "]");
            return (if is_lambda { Place::Block } else { Place::List }, "");
        }
        let head = &self.head()[after_template_heads(self.head()).unwrap_or(0)..];
        let (mut tag, mut has_parameters, mut has_colon, mut name, mut skip_to) = (None, false, false, "", 0);
        for (index, token) in head.outermost() {
            match token.text {
                _ if index < skip_to => {}
                "namespace" if token.kind == Kind::Keyword => return (Place::Namespace, ""),
                "<" => skip_to = head.after_angles(index).unwrap_or(0),
                "(" => has_parameters |= tag.is_none() || !(has_colon || head.before(index).is_macro_like()),
                ":" => has_colon = true,
                _ if token.kind == Kind::Tag => tag = tag.or(Some(token.text)),
                _ if token.is_name() && !has_colon => name = token.text,
                _ => {}
            }
        }
        let place = match tag {
            _ if last.kind == Kind::String => Place::Namespace,
            Some("enum") if !has_parameters => Place::Enum,
            Some(_) if !has_parameters && (last.text != ")" || has_colon || head.len() < 6) => Place::Class,
            _ if has_parameters && has_colon && (last.is_name() || last.text == ">") => Place::List,
            _ if has_parameters || tag.is_some() || head.is_empty() || last.text == "try" => Place::Block,
            _ if last.text == "export" => Place::Namespace,
            _ => Place::List,
        };
        (place, name)
    }
}

/// The index after any `template <…>` that the tokens start with. `None` if one is unfinished.
fn after_template_heads(tokens: &[Token]) -> Option<usize> {
    let mut index = 0;
    while tokens.token(index).text == "template" && tokens.token(index + 1).text == "<" {
        index = tokens.after_angles(index + 1)?;
    }
    Some(index)
}
