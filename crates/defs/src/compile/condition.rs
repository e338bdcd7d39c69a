//! Parses conditions: `version >= 1.2 and (cl_khr_fp64 or not cl_khr_fp16)`.

use oxcl_base::Version;

use super::{Compiler, Result, error_with_help, scope::Binding};
use crate::{condition::tag, table::Id};

/// Named conditions share their parts, so without a limit a few lines could take for ever to test.
const MAX_TERMS: usize = 1024;

impl Compiler<'_, '_> {
    /// The condition after an `if`, if one comes next.
    pub(super) fn optional_condition(&mut self) -> Result<Id> {
        if self.cursor.eat("if") { self.condition() } else { self.all(&[]) }
    }

    pub(super) fn all(&mut self, conditions: &[Id]) -> Result<Id> {
        Ok(self.builder.join(tag::ALL, conditions)?)
    }

    pub(super) fn condition(&mut self) -> Result<Id> {
        let first = self.cursor.peek().span;
        let mut alternatives = vec![self.conjunction()?];
        while self.cursor.eat("or") {
            alternatives.push(self.conjunction()?);
        }
        let condition = self.builder.join(tag::ANY, &alternatives)?;
        if self.terms(condition) > MAX_TERMS {
            let message = format!("this condition has more than {MAX_TERMS} terms");
            return Err(error_with_help(self.cursor.since(first), message, "named conditions count in full"));
        }
        Ok(condition)
    }

    fn terms(&self, condition: Id) -> usize {
        match self.builder.table.tuple(condition) {
            [tag::ALL | tag::ANY, parts @ ..] => parts.iter().map(|&part| self.terms(part)).sum(),
            _ => 1,
        }
    }

    fn conjunction(&mut self) -> Result<Id> {
        let mut parts = vec![self.nested(Self::test)?];
        while self.cursor.eat("and") {
            parts.push(self.nested(Self::test)?);
        }
        self.all(&parts)
    }

    fn test(&mut self) -> Result<Id> {
        if self.cursor.eat("not") {
            let inner = self.nested(Self::test)?;
            return Ok(self.builder.negate(inner)?);
        }
        if self.cursor.eat("(") {
            let inner = self.condition()?;
            self.cursor.expect(")")?;
            return Ok(inner);
        }
        if self.cursor.eat("version") {
            return self.version_test();
        }
        let name = self.cursor.identifier("the name of an extension, a feature or a condition")?.text;
        if let Some(&Binding::Condition(condition)) = self.scope.get(name) {
            return Ok(condition);
        }
        let name = self.builder.string(name)?;
        Ok(self.builder.tuple(&[tag::DEFINED, name])?)
    }

    fn version_test(&mut self) -> Result<Id> {
        let comparison = self.cursor.peek().text;
        if !matches!(comparison, ">=" | "<" | "==") {
            return Err(self.cursor.expected("'>=', '<' or '=='"));
        }
        self.cursor.next();
        let number = self.cursor.word("a version such as 1.2")?;
        let versions = Version::ALL.map(|version| version.to_string());
        let Some(index) = versions.iter().position(|version| version == number.text) else {
            let message = format!("there is no OpenCL C {}", number.text);
            return Err(error_with_help(number.span, message, format!("the versions are {}", versions.join(", "))));
        };
        let bound = if comparison == "<" { tag::BEFORE } else { tag::SINCE };
        let mut parts = vec![self.builder.tuple(&[bound, index as Id])?];
        if comparison == "==" && index + 1 < versions.len() {
            parts.push(self.builder.tuple(&[tag::BEFORE, index as Id + 1])?);
        }
        self.all(&parts)
    }
}
