//! Places in the source, as 32-bit offsets.

/// A byte in a file or in a macro expansion. [`Sources`](crate::Sources) gives each file and each expansion its
/// own range of these, so one number says both where a token was spelled and where it was used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loc(pub u32);

impl Loc {
    pub const NONE: Loc = Loc(0);
    pub(crate) const FIRST_EXPANSION: u32 = 1 << 31;

    #[inline]
    pub fn is_in_macro(self) -> bool {
        self.0 >= Self::FIRST_EXPANSION
    }

    #[inline]
    pub fn offset(self, bytes: u32) -> Loc {
        Loc(self.0 + bytes)
    }
}

/// From the first byte of one token to just past another. The two ends may lie in different expansions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: Loc,
    pub end: Loc,
}

impl Span {
    /// No place: the command line, or something that the compiler made.
    pub const NONE: Span = Span { start: Loc::NONE, end: Loc::NONE };

    #[inline]
    pub fn new(start: Loc, len: u32) -> Span {
        Span { start, end: start.offset(len) }
    }

    #[inline]
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// The empty span just before this one.
    pub fn before(self) -> Span {
        Span::new(self.start, 0)
    }

    /// The empty span just after this one.
    pub fn after(self) -> Span {
        Span::new(self.end, 0)
    }

    /// Whether either end lies in a macro's expansion, so that the span's text cannot be edited in place.
    pub fn touches_macro(self) -> bool {
        self.start.is_in_macro() || self.end.is_in_macro()
    }

    pub fn is_none(self) -> bool {
        self.start == Loc::NONE
    }
}
