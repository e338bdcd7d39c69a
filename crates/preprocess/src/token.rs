//! Tokens: twelve bytes each, with their spellings interned.

use oxcl_base::{Loc, Name, Names, Span};

macro_rules! token_kinds {
    ($($(#[$doc:meta])* $kind:ident = $spelling:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum TokenKind { $($(#[$doc])* $kind),* }

        impl TokenKind {
            /// The text of a punctuator, or a description of any other kind.
            pub fn spelling(self) -> &'static str {
                match self { $(Self::$kind => $spelling),* }
            }
        }
    };
}

token_kinds! {
    Eof = "end of file",
    /// Keywords too.
    Ident = "identifier",
    /// A preprocessing number, which need not be a valid constant.
    Number = "number",
    Char = "character constant",
    Str = "string literal",
    /// A stray character, or the rest of a line after an unmatched quote.
    Unknown = "stray character",
    /// The tokens of a pragma that the parser acts on follow, up to `PragmaEnd`.
    Pragma = "#pragma",
    PragmaEnd = "end of pragma",
    LParen = "(", RParen = ")", LBracket = "[", RBracket = "]", LBrace = "{", RBrace = "}",
    Dot = ".", Ellipsis = "...", Arrow = "->", Comma = ",", Semi = ";", Colon = ":", Question = "?",
    Plus = "+", Minus = "-", Star = "*", Slash = "/", Percent = "%",
    Amp = "&", Pipe = "|", Caret = "^", Tilde = "~", Bang = "!",
    Less = "<", Greater = ">", LessEq = "<=", GreaterEq = ">=", EqEq = "==", BangEq = "!=",
    AmpAmp = "&&", PipePipe = "||", Shl = "<<", Shr = ">>", PlusPlus = "++", MinusMinus = "--",
    Eq = "=", PlusEq = "+=", MinusEq = "-=", StarEq = "*=", SlashEq = "/=", PercentEq = "%=",
    AmpEq = "&=", PipeEq = "|=", CaretEq = "^=", ShlEq = "<<=", ShrEq = ">>=",
    Hash = "#", HashHash = "##",
    // Only in C++.
    ColonColon = "::", DotStar = ".*", ArrowStar = "->*",
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct TokenFlags: u8 {
        const STARTS_LINE = 1;
        const AFTER_SPACE = 2;
        /// The name of a macro, met inside that macro's expansion: it is never replaced (C99 6.10.3.4).
        const PAINTED = 4;
        /// On an `Eof` in the preprocessor's own stack: an expansion ends here.
        const ENDS_MACRO = 8;
        const SPACING = Self::STARTS_LINE.bits() | Self::AFTER_SPACE.bits();
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub flags: TokenFlags,
    /// Saturates, so the span of a longer token covers only its start.
    pub(crate) len: u16,
    /// The spelling, with any quotes and prefix. Empty for a punctuator that is spelled the usual way.
    pub name: Name,
    pub loc: Loc,
}

const _: () = assert!(size_of::<Token>() == 12);

impl Token {
    #[inline]
    pub fn new(kind: TokenKind, name: Name, span: Span) -> Token {
        let same_half = span.start.is_in_macro() == span.end.is_in_macro();
        let len = if same_half { span.end.0.saturating_sub(span.start.0).min(u16::MAX.into()) } else { 0 };
        Token { kind, flags: TokenFlags::empty(), len: len as u16, name, loc: span.start }
    }

    #[inline]
    pub fn span(&self) -> Span {
        Span::new(self.loc, self.len.into())
    }

    #[inline]
    pub fn starts_line(&self) -> bool {
        self.flags.contains(TokenFlags::STARTS_LINE)
    }

    /// Whether white space or a comment comes before the token.
    #[inline]
    pub fn is_spaced(&self) -> bool {
        self.flags.intersects(TokenFlags::SPACING)
    }

    #[inline]
    pub fn spelling<'a>(&self, names: &'a Names) -> &'a [u8] {
        if self.name.is_empty() { self.kind.spelling().as_bytes() } else { names.bytes(self.name) }
    }

    /// An `Unknown` token for a message. Text from web pages and word processors has look-alikes of punctuation.
    pub fn describe_stray(&self, names: &Names) -> String {
        let text = names.text(self.name);
        let (stray, code) = match str::from_utf8(names.bytes(self.name)).map(|text| text.chars().next()) {
            Ok(Some(stray)) if !stray.is_ascii() => (stray, u32::from(stray)),
            Ok(_) => return format!("'{text}'"),
            Err(_) => return "a byte that is not UTF-8".to_owned(),
        };
        let meant = match stray {
            '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
            '\u{2018}' | '\u{2019}' => '\'',
            '\u{201c}' | '\u{201d}' => '"',
            '\u{d7}' | '\u{2217}' => '*',
            '\u{37e}' => ';',
            // The full-width forms of ASCII.
            '\u{ff01}'..='\u{ff5e}' => char::from((code - 0xfee0) as u8),
            _ => return format!("'{stray}' (U+{code:04X})"),
        };
        format!("'{stray}' (U+{code:04X}), which only looks like '{meant}'")
    }

    /// This token, in the place of one with `flags`.
    #[inline]
    pub(crate) fn spaced_like(self, flags: TokenFlags) -> Token {
        Token { flags: self.flags.difference(TokenFlags::SPACING) | (flags & TokenFlags::SPACING), ..self }
    }

    /// This token with another kind and spelling.
    pub(crate) fn respelled(self, kind: TokenKind, name: Name) -> Token {
        Token { kind, name, flags: self.flags & TokenFlags::SPACING, ..self }
    }
}
