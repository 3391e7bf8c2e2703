//! Says what is wrong where the parser stopped, and recognises the common mistakes.

use super::builder::Builder;
use super::token::{Lexeme, Token};
use super::{Diagnostic, Span, nearest};

const SECTIONS: [&str; 20] = [
    "MODULE",
    "VAR",
    "IVAR",
    "FROZENVAR",
    "DEFINE",
    "CONSTANTS",
    "ASSIGN",
    "INIT",
    "INVAR",
    "TRANS",
    "FAIRNESS",
    "JUSTICE",
    "COMPASSION",
    "SPEC",
    "CTLSPEC",
    "LTLSPEC",
    "PSLSPEC",
    "INVARSPEC",
    "COMPUTE",
    "ISA",
];

pub struct Mistake<'a> {
    pub builder: &'a Builder<'a>,
    pub section: Option<Token>,
    /// The tokens of one declaration, assignment, constraint or property.
    pub entry: &'a [Lexeme],
    /// The position of the token that the parser refused; past the last, if the text ended.
    pub culprit: usize,
    /// The grammar's quoted names for the tokens that could have come.
    pub expected: &'a [String],
}

impl Mistake<'_> {
    /// The token at a distance from the culprit.
    fn lexeme(&self, distance: isize) -> Option<Lexeme> {
        let position = self.culprit.checked_add_signed(distance)?;
        self.entry.get(position).copied()
    }

    fn token(&self, distance: isize) -> Option<Token> {
        self.lexeme(distance).map(|(_, token, _)| token)
    }

    /// Where there is no token, the end of the last line that holds anything.
    fn span(&self, distance: isize) -> Span {
        let last = self.builder.base + self.builder.text.trim_end().len() as u32;
        let (start, _, end) = self
            .lexeme(distance)
            .unwrap_or((last, Token::Illegal, last));
        Span { start, end }
    }

    fn text(&self, distance: isize) -> &str {
        self.builder.text(self.span(distance))
    }

    fn expects(&self, terminal: &str) -> bool {
        let mut names = self.expected.iter();
        names.any(|quoted| quoted.trim_matches('"') == terminal)
    }

    fn is_keyword(&self, distance: isize) -> bool {
        self.token(distance) != Some(Token::Name)
            && self.text(distance).starts_with(char::is_alphabetic)
            && self.token(distance) != Some(Token::Illegal)
    }

    /// A keyword that stands where the user meant a name.
    pub fn misused_keyword(&self) -> Option<Span> {
        use Token::*;
        let ends_name = |distance| {
            matches!(
                self.token(distance),
                Some(Colon | Becomes | Comma | CloseBrace | CloseParenthesis)
            )
        };
        let is_value = matches!(self.token(0), Some(True | False | Esac));
        let declares = self.expects("name") && !self.expects("TRUE");
        let opens_section = self.token(0).is_some_and(Token::opens_section);
        if self.is_keyword(0) && declares && !is_value && !opens_section {
            return (ends_name(1) || self.token(-1).is_none_or(|before| before == Dot))
                .then(|| self.span(0));
        }
        let could_be_operand = matches!(
            self.token(-1),
            Some(CtlPrefix | BoundedCtlPrefix | Quantifier | LtlStep | LtlPrefix)
                | Some(UnaryFunction | BinaryFunction | Count)
        );
        let follows_operand = ends_name(0) || matches!(self.token(0), Some(Equal | NotEqual));
        (could_be_operand && follows_operand).then(|| self.span(-1))
    }

    pub fn diagnose(&self) -> Diagnostic {
        self.foreign_token()
            .or_else(|| self.reserved_name())
            .or_else(|| self.unsupported())
            .or_else(|| self.misspelt_section())
            .or_else(|| self.missing_semicolon())
            .unwrap_or_else(|| {
                let found = match self.token(0) {
                    Some(_) => format!("`{}`", self.text(0)),
                    None => "the end of the text".to_owned(),
                };
                let mut error = self.error(format!("expected {}, found {found}", self.wanted()));
                error.notes.extend(self.hint().map(str::to_owned));
                self.with_open_bracket(error)
            })
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.span(0), "")
    }

    /// Text that is no part of the language, wherever it stands.
    fn foreign_token(&self) -> Option<Diagnostic> {
        let text = self.text(0);
        let instead = |right: &str| {
            self.error(format!("`{text}` is not an operator of SMV"))
                .note(format!("write `{right}`"))
        };
        Some(match self.token(0)? {
            Token::OpenComment => {
                let start = self.span(0).start;
                let end = start + "/--".len() as u32;
                Diagnostic::error("this comment is never closed")
                    .at(Span { start, end }, "it hides the rest of the file")
                    .note("end it with `--/`")
            }
            Token::Directive => self
                .error(format!("`{text}` needs the C preprocessor"))
                .note("run with `-pre cpp`, or use a DEFINE for a constant"),
            Token::DoubleEqual => instead("="),
            Token::DoubleAnd => instead("&"),
            Token::DoubleOr => instead("|"),
            Token::Rotate => instead(&text[1..]).note("to rotate, join two bit selections with `::`"),
            Token::Illegal => match text {
                _ if !text.chars().all(|letter| letter.is_ascii_graphic() || letter.is_alphanumeric()) => self
                    .error(format!("the character `{}` cannot stand here", text.escape_default()))
                    .note("outside comments, a model is plain ASCII; save it as UTF-8 and retype this"),
                "%" => instead("mod"),
                "~" => instead("!"),
                "^" => instead("xor"),
                _ if text.starts_with('"') => self.error("this quoted name is never closed"),
                _ => self.error(format!("`{text}` cannot stand here")).note(
                    "a name holds letters, digits and `_ $ # -`, or anything between double quotes",
                ),
            },
            Token::Divide | Token::Times
                if self.token(-1) == Some(Token::Divide) || self.text(1) == "/" || self.text(1) == "*" =>
            {
                self.error("this is not how a comment starts")
                    .note("write `-- to the end of the line`, or `/-- a block --/`")
            }
            _ => return None,
        })
    }

    fn reserved_name(&self) -> Option<Diagnostic> {
        let span = self.misused_keyword()?;
        let word = self.builder.text(span);
        let mut error = Diagnostic::error(format!("`{word}` is reserved and cannot be a name"))
            .at(span, "")
            .note(format!("rename it, for example to `{word}_`"));
        if word.len() == 1 {
            error = error.note("the letters A E F G H O S T U V X Y Z are temporal operators");
        }
        Some(error)
    }

    fn unsupported(&self) -> Option<Diagnostic> {
        use Token::*;
        let before = self.token(-1);
        Some(match (before, self.token(0)?) {
            (_, Name) if self.text(0) == "W" && self.expects("&") => self
                .error("SMV has no weak until `W`")
                .note("in LTL, write `(p U q) | G p`; in CTL, `A [p W q]` is `!E [!q U !p & !q]`"),
            (_, Name) if self.text(0) == "R" && self.expects("V") => {
                self.error("release is not written `R`").note("write `p V q`")
            }
            (_, WordArrayFunction) => self.error("word arrays are not supported"),
            (Some(Array), Word) => self
                .error("word arrays are not supported")
                .note("declare `array 0..N of ...`, which a word can index"),
            (Some(Signed | Unsigned), Word) => self
                .error("casts to a word are not supported")
                .note("`uwconst` and `swconst` make a word of a constant, and `word1` of a boolean"),
            (Some(Of), Process) => self.module_array(0),
            (Some(Name), Semicolon | OpenParenthesis) if self.expects("..") => {
                match self.text(-1) {
                    name @ ("integer" | "real") => unbounded_type(name, self.span(-1)),
                    _ if self.token(-2) == Some(Of) => self.module_array(-1),
                    name => Diagnostic::error(format!("`{name}` is not a type"))
                        .at(self.span(-1), "")
                        .note("only VAR can declare an instance of a module"),
                }
            }
            (Some(Name), OpenParenthesis) if self.expects("&") => {
                Diagnostic::error(format!("there is no function `{}`", self.text(-1)))
                    .at(self.span(-1), "")
                    .note("the functions are abs, min, max, count, toint, bool, word1, signed, unsigned,\nextend, resize, sizeof, uwconst and swconst")
            }
            _ => return None,
        })
    }

    fn module_array(&self, distance: isize) -> Diagnostic {
        Diagnostic::error("an array cannot hold instances of a module")
            .at(self.span(distance), "")
            .note("declare each one: `cell[0] : m; cell[1] : m;`")
    }

    /// `ASIGN x := 1` stops the parser at `x` in a list, and at `ASIGN` after a constraint.
    fn misspelt_section(&self) -> Option<Diagnostic> {
        let distance = match self.culprit {
            1 if self.section.is_some_and(Token::opens_list) => -1,
            _ if self.expects("MODULE") => 0,
            _ => return None,
        };
        let word = self.text(distance);
        let is_loud = word.len() > 3 && !word.contains(char::is_lowercase);
        let upper = word.to_uppercase();
        let meant = nearest(&upper, SECTIONS).filter(|meant| is_loud || *meant == upper)?;
        let stops_early = !matches!(self.token(0), Some(Token::Equal | Token::Colon));
        (self.token(distance) == Some(Token::Name) && stops_early).then(|| {
            Diagnostic::error(format!("there is no section `{word}`"))
                .at(self.span(distance), format!("did you mean `{meant}`?"))
        })
    }

    fn missing_semicolon(&self) -> Option<Diagnostic> {
        use Token::*;
        let starts_entry = self.token(0).is_none_or(|token| {
            token.opens_section() || matches!(token, Name | Init | Next | Esac | True)
        });
        let is_needed = self.expects(";") && !self.expects("MODULE");
        let (_, _, end) = self.lexeme(-1).filter(|_| is_needed && starts_entry)?;
        let error = Diagnostic::error(format!("expected `;` after `{}`", self.text(-1)));
        Some(error.at(Span { start: end, end }, "add `;` here"))
    }

    fn hint(&self) -> Option<&'static str> {
        use Token::*;
        Some(match (self.token(-1), self.token(0)?) {
            (_, Equal) if self.expects(":=") => "an assignment or a definition is written `:=`",
            (_, Becomes) if self.expects("=") && self.section.is_some_and(Token::opens_list) => {
                "an assignment cannot stand inside an expression; is a `;` or `esac` missing above?"
            }
            (_, Becomes) if self.expects("=") => {
                "`:=` belongs in ASSIGN and DEFINE; compare with `=`"
            }
            (_, Becomes) if self.expects(":") => {
                "assignments go under ASSIGN, and definitions under DEFINE"
            }
            (_, Colon) if self.expects(":=") => "variables are declared under VAR",
            (_, Colon) if self.expects("]") && self.section == Some(Assign) => {
                "a word is assigned as a whole; join its parts with `::`"
            }
            (Some(CloseBrace), _) if self.expects("|->") => {
                "a sequence needs `always`, `never` or `eventually!` before it, or `|-> {...}!` after it"
            }
            (_, Comma) if self.expects("[+]") => "PSL has no set literals; write `(a union b)`",
            (Some(Not), _) if self.section == Some(PslSpec) => "in PSL, write `!(...)`",
            (Some(Equal), Greater) => "implication is written `->`",
            (Some(Less), Greater) => "inequality is written `!=`",
            (Some(Semicolon), Semicolon) => "remove this `;`",
            (Some(OpenBrace), CloseBrace) => "a set or an enumeration needs at least one value",
            (Some(Case), Esac) => "a `case` needs at least one branch, such as `TRUE : value;`",
            (Some(Quantifier), _) => {
                "until is written `A [p U q]` or `E [p U q]`, with square brackets"
            }
            (_, Question) if self.expects("BU") => "put the conditional in parentheses",
            (_, Init) if self.expects("TRUE") => {
                "`init` stands only on the left of `:=`; keep an initial value in a FROZENVAR"
            }
            (_, True | False)
                if self.section.is_some_and(Token::opens_list) && self.expects("integer") =>
            {
                "for TRUE and FALSE, use the type `boolean`"
            }
            (_, CtlPrefix | BoundedCtlPrefix | Quantifier | LtlStep | LtlPrefix)
                if self.expects("TRUE") =>
            {
                "only `!` and the boolean connectives take a temporal operand; for `=`, write `<->`"
            }
            (Some(Dots), _) | (_, Dots) if !self.expects("TRUE") => {
                "outside a declaration, the bounds of `m..n` are literal integers"
            }
            (Some(Comma | Plus), _) if self.expects("integer") && !self.expects("name") => {
                "temporal bounds are literal integers; for no upper bound, write `F [n,n] G p`"
            }
            _ => return None,
        })
    }

    fn wanted(&self) -> String {
        if self.section.is_none() {
            return "`MODULE`".to_owned();
        }
        let kinds = [
            ("boolean", "a type"),
            ("TRUE", "an expression"),
            ("name", "a name"),
            ("integer", "an integer"),
            ("+", "an operator"),
            ("&", "an operator"),
        ];
        let kind = kinds.iter().find(|(sample, _)| self.expects(sample));
        let mut wanted: Vec<String> = kind.iter().map(|(_, kind)| (*kind).to_owned()).collect();
        let closers = [
            ":=", ":", ";", ",", ")", "]", "}", "esac", "of", "MIN", "MAX",
        ];
        let mut quote = |terminals: &[&str]| {
            let possible = terminals.iter().filter(|terminal| self.expects(terminal));
            wanted.extend(possible.map(|terminal| format!("`{terminal}`")));
            wanted.is_empty()
        };
        if quote(&closers) {
            quote(&["(", "[", "..", "word"]);
        }
        if self.expects("BU") {
            wanted.push("`U`".to_owned());
        }
        if self.expects("MODULE") {
            wanted.push("a new section".to_owned());
        }
        match wanted.split_last() {
            Some((last, [])) => last.clone(),
            Some((last, rest)) => format!("{} or {last}", rest.join(", ")),
            None => "something else".to_owned(),
        }
    }

    /// Points at the bracket or `case` that is still open where the entry ends.
    fn with_open_bracket(&self, error: Diagnostic) -> Diagnostic {
        use Token::*;
        let mut open = Vec::new();
        for &(start, token, end) in self.entry {
            match token {
                OpenParenthesis | OpenBracket | OpenBrace | Case => open.push(Span { start, end }),
                CloseParenthesis | CloseBracket | CloseBrace | Esac => drop(open.pop()),
                _ => {}
            }
        }
        match open.iter().rfind(|span| span.start < self.span(0).start) {
            Some(&span) => error.at(span, "this is still open"),
            None => error,
        }
    }
}

/// The error for nuXmv's types `integer` and `real`.
pub fn unbounded_type(name: &str, span: Span) -> Diagnostic {
    Diagnostic::error(format!("the type `{name}` belongs to nuXmv"))
        .at(span, "only finite types can be checked")
        .note("use a range such as `0..255`, or a word such as `signed word[32]`")
}
