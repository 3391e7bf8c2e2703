//! The tokens of SMV.

use logos::{FilterResult, Lexer, Logos};

/// A token holds no data: the parser reads names and numbers from the text at its span.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x0B\x0C\u{FEFF}]+")]
// Comments, and the line markers that a C preprocessor leaves behind.
#[logos(skip(r"(--|#[ \t]*(line[ \t]+)?[0-9])[^\n]*", allow_greedy = true))]
#[rustfmt::skip]
pub enum Token {
    #[regex(r"[A-Za-z_][A-Za-z0-9_$#\-]*")]
    #[regex(r#""[^"\n]*""#)]
    Name,
    #[regex("[0-9]+")] Integer,
    #[regex("0[us]?[bBoOdDhH][0-9]*_[0-9A-Za-z_]*")] WordLiteral,

    #[token("MODULE")] Module,
    #[token("VAR")] Var,
    #[token("IVAR")] InputVar,
    #[token("FROZENVAR")] FrozenVar,
    #[token("DEFINE")] #[token("MDEFINE")] Define,
    #[token("CONSTANTS")] Constants,
    #[token("ASSIGN")] Assign,
    #[token("INIT")] InitSection,
    #[token("INVAR")] Invar,
    #[token("TRANS")] Trans,
    #[token("FAIRNESS")] #[token("JUSTICE")] Justice,
    #[token("COMPASSION")] Compassion,
    #[token("SPEC")] #[token("CTLSPEC")] CtlSpec,
    #[token("LTLSPEC")] LtlSpec,
    #[token("PSLSPEC")] PslSpec,
    #[token("INVARSPEC")] InvarSpec,
    #[token("COMPUTE")] Compute,
    #[token("ISA")] Isa,

    #[token("NAME")] Named,
    #[token("IN")] Inside,
    #[token("MIN")] Least,
    #[token("MAX")] Most,
    #[token("process")] Process,
    #[token("array")] Array,
    #[token("of")] Of,
    #[token("boolean")] Boolean,
    #[token("word")] #[token("Word")] Word,
    #[token("signed")] Signed,
    #[token("unsigned")] Unsigned,
    #[token("TRUE")] True,
    #[token("FALSE")] False,
    #[token("self")] This,
    #[token("case")] Case,
    #[token("esac")] Esac,
    #[token("init")] Init,
    #[token("next")] Next,
    #[token("mod")] Mod,
    #[token("union")] Union,
    #[token("in")] In,
    #[token("xor")] Xor,
    #[token("xnor")] Xnor,
    #[regex("bool|toint|word1|sizeof|abs")] UnaryFunction,
    #[regex("extend|resize|uwconst|swconst|min|max")] BinaryFunction,
    #[token("count")] Count,

    #[regex("[EA][XFG]")] CtlPrefix,
    #[regex("[EA]B[FG]")] BoundedCtlPrefix,
    #[regex("[EA]", priority = 3)] Quantifier,
    #[regex("[XYZ]", priority = 3)] LtlStep,
    #[regex("[FGOH]", priority = 3)] LtlPrefix,
    #[token("U", priority = 3)] Until,
    #[token("S", priority = 3)] Since,
    #[token("V", priority = 3)] Release,
    #[token("T", priority = 3)] Trigger,
    #[token("BU")] BoundedUntil,

    #[token("(")] OpenParenthesis,
    #[token(")")] CloseParenthesis,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[token(":")] Colon,
    #[token(":=")] Becomes,
    #[token("::")] Concatenate,
    #[token(".")] Dot,
    #[token("..")] Dots,
    #[token("?")] Question,
    #[token("!")] Not,
    #[token("&")] And,
    #[token("|")] Or,
    #[token("->")] Implies,
    #[token("<->")] Iff,
    #[token("=")] Equal,
    #[token("!=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] AtMost,
    #[token(">")] Greater,
    #[token(">=")] AtLeast,
    #[token("<<")] ShiftLeft,
    #[token(">>")] ShiftRight,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Times,
    #[token("/")] Divide,

    // Only PSL has these; all but the first come from `PSL_WORDS`.
    #[token("&&")] DoubleAnd,
    Always, PslGlobally, PslFinally, Eventually, PslStep, PslNext, NextWithin, NextEvent, NextEventWithin,
    PslUntil, Before, WeakUntil, Replicator, Select, Abort, Within, SuffixImplies, OpenStar, RepeatPlus, OpenOccurrences,

    // No rule of the grammar takes the rest; they are tokens for the sake of their messages.
    #[token("==")] DoubleEqual,
    #[token("||")] DoubleOr,
    #[regex("<<<|>>>")] Rotate,
    #[regex("READ|WRITE|CONSTARRAY|typeof")] WordArrayFunction,
    #[regex("FUN|ITYPE|CONSTRAINT|SIMPWFF|NEXTWFF|CTLWFF|LTLWFF|COMPWFF|COMPID")] Reserved,
    #[regex("#[ \t]*[a-km-z][a-z]*")] Directive,
    #[token("/--", skip_comment)] OpenComment,
    Illegal,
}

/// Skips to the end of a block comment. One with no end is a token, the last of the text.
fn skip_comment(lexer: &mut Lexer<Token>) -> FilterResult<(), ()> {
    let rest = lexer.remainder();
    match rest.find("--/") {
        Some(end) => {
            lexer.bump(end + "--/".len());
            FilterResult::Skip
        }
        None => {
            lexer.bump(rest.len());
            FilterResult::Emit(())
        }
    }
}

impl Token {
    pub fn opens_section(self) -> bool {
        (Self::Module as u8..=Self::Isa as u8).contains(&(self as u8))
    }

    /// Whether it opens a section that is a list of entries, each ending in `;`.
    pub fn opens_list(self) -> bool {
        use Token::*;
        matches!(self, Var | InputVar | FrozenVar | Define | Assign)
    }
}

/// A token between two offsets of [`super::Sources`].
pub type Lexeme = (u32, Token, u32);

/// What a PSLSPEC reads differently. Elsewhere these are names, or other tokens.
#[rustfmt::skip]
const PSL_WORDS: [(Token, &[&str]); 22] = [
    (Token::Always, &["always", "never"]),
    (Token::PslGlobally, &["G"]),
    (Token::PslFinally, &["F"]),
    (Token::Eventually, &["eventually!"]),
    (Token::PslNext, &["next", "next!"]),
    (Token::PslStep, &["X", "X!"]),
    (Token::NextWithin, &["next_a", "next_a!", "next_e", "next_e!"]),
    (Token::NextEvent, &["next_event", "next_event!"]),
    (Token::NextEventWithin, &["next_event_a", "next_event_a!", "next_event_e", "next_event_e!"]),
    (Token::PslUntil, &["until", "until!", "until_", "until!_"]),
    (Token::Before, &["before", "before!", "before_", "before!_"]),
    (Token::WeakUntil, &["W"]),
    (Token::Replicator, &["forall", "forany"]),
    (Token::Select, &["select"]),
    (Token::Abort, &["abort"]),
    (Token::Within, &["within", "within!", "within_", "within!_", "whilenot", "whilenot!", "whilenot_", "whilenot!_"]),
    (Token::SuffixImplies, &["|->", "|=>"]),
    (Token::OpenStar, &["[*"]),
    (Token::RepeatPlus, &["[+]"]),
    (Token::OpenOccurrences, &["[=", "[->"]),
    (Token::Equal, &["=="]),
    (Token::Or, &["||"]),
];

/// The tokens of `text`, which starts at offset `base`, after `opening` if that is given.
pub fn tokens(text: &str, base: u32, opening: Option<Token>) -> impl Iterator<Item = Lexeme> {
    let mut lexer = Token::lexer(text);
    let mut in_psl = opening == Some(Token::PslSpec);
    let rest = std::iter::from_fn(move || {
        let mut token = lexer.next()?.unwrap_or(Token::Illegal);
        if token.opens_section() {
            in_psl = token == Token::PslSpec;
        } else if in_psl
            && let Some((length, word)) = longest_psl_word(&text[lexer.span().start..])
            && length >= lexer.span().len()
        {
            lexer.bump(length - lexer.span().len());
            token = word;
        }
        let range = lexer.span();
        Some((base + range.start as u32, token, base + range.end as u32))
    });
    opening
        .map(|token| (base, token, base))
        .into_iter()
        .chain(rest)
}

fn longest_psl_word(text: &str) -> Option<(usize, Token)> {
    let matches = PSL_WORDS.iter().flat_map(|&(token, words)| {
        let words = words.iter().filter(|word| text.starts_with(**word));
        words.map(move |word| (word.len(), token))
    });
    matches.max_by_key(|&(length, _)| length)
}
