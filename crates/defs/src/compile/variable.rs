//! Variables, sets, and the search through every way of choosing them.
//!
//! A variable is chosen when something first needs its value: evaluation stops with [`Stop::Unchosen`], and
//! [`Compiler::for_each_choice`] starts it again for each row. So only what a statement mentions multiplies it.

use std::{borrow::Cow, rc::Rc};

use oxcl_base::{Diagnostic, Span};

use super::{
    Compiler, MAX_DEPTH, Result, error, error_with_help,
    lexer::{Kind, Token, is_identifier, without_splices},
    scope::Binding,
    types::split_width,
    unknown,
};
use crate::table::Id;

/// How many words one file may evaluate: five times what all the standard files need together.
const MAX_STEPS: usize = 10_000_000;

/// How long a word may grow.
const MAX_WORD: usize = 1024;

/// One column of a choice. Variables that are declared together share the choice, and so move in step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Variable {
    choice: usize,
    column: usize,
}

#[derive(Clone)]
pub enum Term<'s> {
    Text(Cow<'s, str>),
    /// With the name that messages show for it.
    Variable(Variable, &'s str),
    /// Written with nothing in between.
    Joined(Vec<Term<'s>>),
    Related(Relation, Box<Term<'s>>, Span),
}

#[derive(Clone, Copy)]
pub enum Relation {
    Signed,
    Unsigned,
    Element,
    Width,
}

pub const RELATIONS: [(&str, Relation); 4] = [
    ("signed_of", Relation::Signed),
    ("unsigned_of", Relation::Unsigned),
    ("element_of", Relation::Element),
    ("width_of", Relation::Width),
];

pub struct Row<'s> {
    terms: Vec<Term<'s>>,
    condition: Id,
}

struct Choice<'s> {
    rows: Rc<[Row<'s>]>,
    chosen: Option<usize>,
}

#[derive(Default)]
pub struct Variables<'s> {
    choices: Vec<Choice<'s>>,
    /// The conditions of the rows that are chosen now.
    conditions: Vec<Id>,
    steps: usize,
}

/// Why an evaluation did not finish.
pub enum Stop {
    Unchosen(usize),
    Error(Box<Diagnostic>),
}

impl From<Box<Diagnostic>> for Stop {
    fn from(error: Box<Diagnostic>) -> Self {
        Stop::Error(error)
    }
}

impl From<super::builder::Full> for Stop {
    fn from(full: super::builder::Full) -> Self {
        Stop::Error(full.into())
    }
}

pub type Step<T> = std::result::Result<T, Stop>;

impl<'s> Variables<'s> {
    fn add(&mut self, rows: Rc<[Row<'s>]>) -> usize {
        self.choices.push(Choice { rows, chosen: None });
        self.choices.len() - 1
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps > MAX_STEPS
    }

    pub fn value(&mut self, term: &Term<'s>) -> Step<String> {
        let mut text = String::new();
        self.write(term, &mut text, 0)?;
        Ok(text)
    }

    fn write(&mut self, term: &Term<'s>, out: &mut String, depth: usize) -> Step<()> {
        self.steps += 1;
        if self.is_exhausted() || depth > 2 * MAX_DEPTH {
            let help = "each variable that a statement mentions multiplies it, and so does each mention of a set";
            return Err(error_with_help(Span::NONE, "this stands for too many definitions", help).into());
        }
        match term {
            Term::Text(text) => out.push_str(text),
            Term::Joined(terms) => terms.iter().try_for_each(|term| self.write(term, out, depth + 1))?,
            &Term::Variable(Variable { choice, column }, _) => {
                let Choice { rows, chosen } = &self.choices[choice];
                let (rows, row) = (rows.clone(), chosen.ok_or(Stop::Unchosen(choice))?);
                let start = out.len();
                self.write(&rows[row].terms[column], out, depth + 1)?;
                if out.len() - start > MAX_WORD {
                    return Err(error(Span::NONE, format!("this makes a word of more than {MAX_WORD} bytes")).into());
                }
            }
            Term::Related(relation, inner, span) => {
                let mut ty = String::new();
                self.write(inner, &mut ty, depth + 1)?;
                let (scalar, width) =
                    split_width(&ty).ok_or_else(|| error(*span, format!("'{ty}' is not a scalar or vector type")))?;
                out.extend(match relation {
                    Relation::Signed => [scalar.integers().0.name(), width],
                    Relation::Unsigned => [scalar.integers().1.name(), width],
                    Relation::Element => [scalar.name(), ""],
                    Relation::Width => ["", width],
                });
            }
        }
        Ok(())
    }

    /// The value of `term` if the choices so far settle it, and otherwise its name.
    pub fn describe(&mut self, term: &Term<'s>) -> String {
        self.settled(term).unwrap_or_else(|| match term {
            Term::Text(text) => text.to_string(),
            Term::Variable(_, name) => (*name).to_owned(),
            Term::Joined(terms) => terms.iter().map(|term| self.describe(term)).collect(),
            Term::Related(relation, inner, _) => {
                format!("{}({})", RELATIONS[*relation as usize].0, self.describe(inner))
            }
        })
    }

    /// Looks through variables that only give a name to a term.
    fn settled(&mut self, term: &Term<'s>) -> Option<String> {
        let mut assumed = Vec::new();
        let value = loop {
            match self.value(term) {
                Err(Stop::Unchosen(choice)) if self.choices[choice].rows.len() == 1 => {
                    self.choices[choice].chosen = Some(0);
                    assumed.push(choice);
                }
                result => break result.ok(),
            }
        };
        assumed.into_iter().for_each(|choice| self.choices[choice].chosen = None);
        value
    }
}

impl<'s> Compiler<'s, '_> {
    /// Calls `visit` until it has run to its end once for each way of choosing the variables that it needs.
    pub(super) fn for_each_choice(&mut self, visit: &mut dyn FnMut(&mut Self) -> Step<()>) -> Result<()> {
        let choice = match visit(self) {
            Ok(()) => return Ok(()),
            Err(Stop::Error(error)) => return Err(error),
            Err(Stop::Unchosen(choice)) => choice,
        };
        if self.variables.conditions.len() == 2 * MAX_DEPTH {
            return Err(error(Span::NONE, format!("this mentions more than {} variables", 2 * MAX_DEPTH)));
        }
        let rows = self.variables.choices[choice].rows.clone();
        let result = rows.iter().enumerate().try_for_each(|(index, row)| {
            self.variables.choices[choice].chosen = Some(index);
            self.variables.conditions.push(row.condition);
            let result = self.for_each_choice(visit);
            self.variables.conditions.pop();
            result
        });
        self.variables.choices[choice].chosen = None;
        result
    }

    /// The conjunction of `more` and the conditions of the chosen rows.
    pub(super) fn chosen_condition(&mut self, more: &[Id]) -> Result<Id> {
        self.all(&[more, &self.variables.conditions].concat())
    }

    /// `let a, b = x, y | z, w if condition;`
    pub(super) fn let_statement(&mut self) -> Result<()> {
        let mut names = vec![self.cursor.identifier("the name of a variable")?];
        while self.cursor.eat(",") {
            names.push(self.cursor.identifier("the name of a variable")?);
        }
        let rows = self.rows(Some(names.len()))?;
        let choice = self.variables.add(rows.into());
        for (column, name) in names.iter().enumerate() {
            self.scope.bind(name.text, Binding::Variable(Variable { choice, column }));
        }
        Ok(())
    }

    /// `set name = x | y if condition;`
    pub(super) fn set_statement(&mut self) -> Result<()> {
        let name = self.cursor.identifier("the name of a set")?.text;
        let rows = self.rows(None)?;
        let columns = rows[0].terms.len();
        let choice = self.variables.add(rows.into());
        let mut members = Vec::new();
        self.for_each_choice(&mut |this| {
            let value = |column| this.variables.value(&Term::Variable(Variable { choice, column }, name));
            let words = (0..columns).map(value).collect::<Step<Vec<_>>>()?;
            let terms = words.into_iter().map(|word| Term::Text(word.into())).collect();
            members.push(Row { terms, condition: this.chosen_condition(&[])? });
            Ok(())
        })?;
        self.scope.bind(name, Binding::Set(members.into()));
        Ok(())
    }

    fn rows(&mut self, mut columns: Option<usize>) -> Result<Vec<Row<'s>>> {
        self.cursor.expect("=")?;
        self.cursor.eat("|");
        let mut rows = Vec::new();
        loop {
            let first = self.cursor.peek().span;
            let mut terms = self.cells()?;
            while self.cursor.eat(",") {
                terms.extend(self.cells()?);
            }
            let wanted = *columns.get_or_insert(terms.len());
            if terms.len() != wanted {
                let message = format!("this row has {} values, but {wanted} are needed", terms.len());
                return Err(error(self.cursor.since(first), message));
            }
            rows.push(Row { terms, condition: self.optional_condition()? });
            if !self.cursor.eat("|") {
                self.cursor.expect(";")?;
                return Ok(rows);
            }
        }
    }

    /// One value of a row, or all the columns of a set.
    fn cells(&mut self) -> Result<Vec<Term<'s>>> {
        let name = self.cursor.peek().text;
        let Some(Binding::Set(rows)) = self.scope.get(name).cloned() else { return Ok(vec![self.term("a value")?]) };
        self.cursor.next();
        let columns = 0..rows[0].terms.len();
        let choice = self.variables.add(rows);
        Ok(columns.map(|column| Term::Variable(Variable { choice, column }, name)).collect())
    }

    pub(super) fn term(&mut self, what: &str) -> Result<Term<'s>> {
        let word = self.cursor.word(what)?;
        if let Some(&(_, relation)) = RELATIONS.iter().find(|(name, _)| *name == word.text) {
            self.cursor.expect("(")?;
            let inner = self.nested(|this| this.term("a type"))?;
            self.cursor.expect(")")?;
            return Ok(Term::Related(relation, Box::new(inner), self.cursor.since(word.span)));
        }
        if word.text == "none" {
            return Ok(Term::Text("".into()));
        }
        match self.mention(word.text, word.span)? {
            Some(variable) => Ok(variable),
            None => self.pattern(word),
        }
    }

    /// `word` with its `<variable>`s; the rest is plain text.
    pub(super) fn pattern(&mut self, word: Token<'s>) -> Result<Term<'s>> {
        let mut terms = Vec::new();
        for (index, part) in word.text.split(['<', '>']).enumerate() {
            if index % 2 == 1 {
                let variable = self.mention(part, word.span)?;
                terms.push(variable.ok_or_else(|| unknown(word.span, "variable", part, self.scope.names()))?);
            } else if !part.is_empty() {
                terms.push(Term::Text(part.into()));
            }
        }
        Ok(if terms.len() == 1 { terms.remove(0) } else { Term::Joined(terms) })
    }

    /// The variable called `name`, or a new one if that is a set.
    pub(super) fn mention(&mut self, name: &'s str, span: Span) -> Result<Option<Term<'s>>> {
        let variable = match self.scope.get(name) {
            Some(&Binding::Variable(variable)) => variable,
            Some(Binding::Set(rows)) if rows[0].terms.len() == 1 => {
                Variable { choice: self.variables.add(rows.clone()), column: 0 }
            }
            Some(Binding::Set(_)) => {
                let help = format!("name its columns first: let a, b = {name};");
                return Err(error_with_help(span, format!("the set '{name}' has several columns"), help));
            }
            _ => return Ok(None),
        };
        Ok(Some(Term::Variable(variable, name)))
    }

    /// The value of `term`, which is to be the name of a definition.
    pub(super) fn defined_name(&mut self, term: &Term<'s>, span: Span) -> Step<String> {
        let name = self.variables.value(term)?;
        if is_identifier(&name) { Ok(name) } else { Err(error(span, format!("'{name}' is not a valid name")).into()) }
    }

    /// OpenCL C text, in which each variable that is not `hidden` stands for its value.
    pub(super) fn code(&mut self, tokens: &[Token<'s>], hidden: &[&str]) -> Result<Vec<Term<'s>>> {
        let mut terms = Vec::new();
        for (index, &token) in tokens.iter().enumerate() {
            if token.after_space && index > 0 {
                terms.push(Term::Text(" ".into()));
            }
            match self.scope.get(token.text) {
                Some(&Binding::Variable(variable)) if !hidden.contains(&token.text) => {
                    terms.push(Term::Variable(variable, token.text));
                }
                _ if token.kind != Kind::Word => terms.push(Term::Text(without_splices(token.text))),
                _ => match self.pattern(token)? {
                    Term::Joined(parts) => terms.extend(parts),
                    term => terms.push(term),
                },
            }
        }
        Ok(terms)
    }
}
