//! The macros whose values the preprocessor works out at each use: `__LINE__`, `__has_include` and their kin.

use std::time::{SystemTime, UNIX_EPOCH};

use oxcl_base::{Language, Session, Warning};

use crate::{Preprocessor, Token, TokenKind::*, literal};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dynamic {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Timestamp,
    Pragma,
    HasInclude,
    HasIncludeNext,
    HasBuiltin,
    HasAttribute,
    HasCxxAttribute,
    HasForeignAttribute,
    HasFeature,
    HasExtension,
    HasWarning,
}

impl Dynamic {
    pub fn named(name: &[u8], language: Language) -> Option<Self> {
        Some(match name.strip_prefix(b"_")? {
            b"_FILE__" => Self::File,
            b"_FILE_NAME__" => Self::FileName,
            b"_BASE_FILE__" => Self::BaseFile,
            b"_LINE__" => Self::Line,
            b"_COUNTER__" => Self::Counter,
            b"_INCLUDE_LEVEL__" => Self::IncludeLevel,
            b"_DATE__" => Self::Date,
            b"_TIME__" => Self::Time,
            b"_TIMESTAMP__" => Self::Timestamp,
            b"Pragma" => Self::Pragma,
            b"_has_include" => Self::HasInclude,
            b"_has_include_next" => Self::HasIncludeNext,
            b"_has_builtin" => Self::HasBuiltin,
            b"_has_attribute" => Self::HasAttribute,
            b"_has_cpp_attribute" if language.cxx => Self::HasCxxAttribute,
            b"_has_c_attribute" | b"_has_declspec_attribute" => Self::HasForeignAttribute,
            b"_has_feature" => Self::HasFeature,
            b"_has_extension" => Self::HasExtension,
            b"_has_warning" => Self::HasWarning,
            _ => return None,
        })
    }
}

impl Preprocessor<'_> {
    pub(crate) fn expand_dynamic(&mut self, session: &mut Session, dynamic: Dynamic, token: Token) -> Token {
        // In a call that spans lines, the line is that of its closing parenthesis.
        let position = |session: &Session| {
            let position = session.sources.position(session.sources.use_site(token.span()).end);
            position.map_or((String::new(), 0), |position| (position.name.to_owned(), position.line))
        };
        let number = |value: u32| (Number, value.to_string());
        let string = |text: &str| (Str, literal::quote(text));
        let (kind, spelling) = match dynamic {
            // It acts only once it reaches the output.
            Dynamic::Pragma => return token,
            Dynamic::File => string(&position(session).0),
            Dynamic::FileName => string(position(session).0.rsplit(std::path::is_separator).next().unwrap_or("")),
            Dynamic::BaseFile => string(&self.includes.main_path().to_string_lossy()),
            Dynamic::Line => number(position(session).1),
            Dynamic::Counter => {
                self.counter += 1;
                number(self.counter - 1)
            }
            Dynamic::IncludeLevel => number(self.includes.open.len().saturating_sub(1) as u32),
            Dynamic::Date | Dynamic::Time | Dynamic::Timestamp => {
                let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
                string(&format_time(dynamic, self.config.timestamp.unwrap_or_else(now)))
            }
            _ => number(self.answer_query(session, dynamic, token).unwrap_or(0)),
        };
        token.respelled(kind, session.names.intern(spelling.as_bytes()))
    }

    /// Reads the parenthesised operand of `__has_...`, and answers.
    fn answer_query(&mut self, session: &mut Session, query: Dynamic, name: Token) -> Option<u32> {
        self.expect_in_query(session, name, LParen, "'('")?;
        let answer = match query {
            Dynamic::HasInclude | Dynamic::HasIncludeNext => {
                if !self.lexer.in_directive {
                    session.diagnostics.error(name.span(), "'__has_include' may be used only in a directive");
                }
                let header = self.read_header_name(session)?;
                self.find_header(session, &header, query == Dynamic::HasIncludeNext).is_some().into()
            }
            Dynamic::HasWarning => {
                let option = self.expect_in_query(session, name, Str, "a string such as \"-Wall\"")?;
                let option = literal::unquote(session.names.bytes(option.name));
                Warning::option_names().any(|known| option.strip_prefix(b"-W") == Some(known.as_bytes())).into()
            }
            _ => {
                if !matches!(query, Dynamic::HasBuiltin | Dynamic::HasFeature | Dynamic::HasExtension) {
                    let operand = self.next_expanded(session);
                    self.put_back(operand);
                }
                let operand = self.expect_in_query(session, name, Ident, "a name")?;
                let operand = self.last_part_of_scoped_name(session, operand);
                self.answer_about_name(session, query, session.names.bytes(operand.name))
            }
        };
        self.expect_in_query(session, name, RParen, "')'")?;
        Some(answer)
    }

    fn last_part_of_scoped_name(&mut self, session: &mut Session, mut last: Token) -> Token {
        let mut after_colon = false;
        loop {
            let token = self.next_unexpanded(session);
            match token.kind {
                Colon | ColonColon => after_colon = true,
                Ident if after_colon => (last, after_colon) = (token, false),
                _ => {
                    self.put_back(token);
                    return last;
                }
            }
        }
    }

    fn answer_about_name(&self, session: &Session, query: Dynamic, name: &[u8]) -> u32 {
        let bare = name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"__")).unwrap_or(name);
        let options = &session.options;
        match (query, bare) {
            (Dynamic::HasBuiltin, _) => {
                self.environment.has_builtin(name, &|name| self.is_defined(session, name)).into()
            }
            (Dynamic::HasAttribute | Dynamic::HasCxxAttribute, _) => self.environment.has_attribute(bare).into(),
            (Dynamic::HasForeignAttribute, _) => 0,
            (_, b"attribute_overloadable" | b"attribute_ext_vector_type" | b"enumerator_attributes") => 1,
            (_, b"blocks") => (!options.language.cxx && options.has_feature("__opencl_c_device_enqueue")).into(),
            (Dynamic::HasExtension, b"c_static_assert" | b"c_alignas" | b"c_alignof" | b"c_generic_selections") => 1,
            _ => 0,
        }
    }

    fn expect_in_query(
        &mut self,
        session: &mut Session,
        query: Token,
        kind: crate::TokenKind,
        what: &str,
    ) -> Option<Token> {
        let token = self.next_unexpanded(session);
        if token.kind == kind {
            return Some(token);
        }
        self.put_back(token);
        let place = if token.kind == Eof { query } else { token };
        session.diagnostics.error(place.span(), format!("expected {what} in '{}'", session.names.text(query.name)));
        None
    }
}

/// The forms of C99 6.10.8 and of `asctime`, in UTC.
fn format_time(form: Dynamic, seconds: u64) -> String {
    const LAST_SECOND_OF_9999: u64 = 253_402_300_799;
    let seconds = seconds.min(LAST_SECOND_OF_9999);
    let time = format!("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    let (mut day, mut year, mut month) = (seconds / 86_400, 1970u64, 0);
    let weekday = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"][(day % 7) as usize];
    loop {
        let is_leap = year.is_multiple_of(4) && !year.is_multiple_of(100) || year.is_multiple_of(400);
        let length = [31, 28 + u64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if day < length {
            break;
        }
        (day, year, month) = (day - length, year + u64::from(month == 11), (month + 1) % 12);
    }
    let (month, day) = (&"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * month..][..3], day + 1);
    match form {
        Dynamic::Date => format!("{month} {day:2} {year}"),
        Dynamic::Time => time,
        _ => format!("{weekday} {month} {day:2} {time} {year}"),
    }
}
