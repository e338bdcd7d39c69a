//! Translation units, declarations, function definitions and initialisers (C99 6.7, 6.9).

use oxcl_ast::{ExprId, FunctionId, QualType, StmtId, StmtKind, VarId};
use oxcl_preprocess::TokenKind as T;
use smallvec::SmallVec;

use super::{Declarator, Naming, Place, Specifiers, StorageClass};
use crate::{
    Sema,
    check::{Body, Designator, Pending},
    keyword::Keyword as K,
    scope::ScopeKind,
    tokens::{Parse, SyntaxError},
};

/// The statements of a block, as they are collected.
pub(crate) type Statements = SmallVec<[StmtId; 8]>;

impl Sema<'_, '_> {
    pub(crate) fn translation_unit(&mut self) {
        self.bump();
        while !self.at_end() {
            // C++ parses tokens again, long after it has passed them.
            if !self.cxx {
                self.release_tokens();
                self.pending.clear();
            }
            if self.recovering_declaration().is_err() {
                self.eat(T::RBrace);
            }
        }
        self.finish_unit();
    }

    /// One declaration outside any function. After a syntax error, which it passes on, the rest has been skipped.
    pub(crate) fn recovering_declaration(&mut self) -> Parse<()> {
        self.operators = 0;
        let (start, scope) = (self.cursor(), self.scopes.current());
        let parsed = self.external_declaration();
        if parsed.is_err() {
            self.scopes.leave_to(scope);
            self.skip_construct(start);
        }
        if self.unit.types.is_full() {
            self.past_limit("the program has more than 16 million types".to_owned());
        }
        parsed
    }

    fn external_declaration(&mut self) -> Parse<()> {
        while self.eat_keyword(K::Extension) {}
        match self.token().kind {
            T::Pragma => self.pragma_outside_function(),
            T::Semi => {
                warning!(self, ExtraSemi, self.span(), "extra ';' outside a function");
                self.bump();
            }
            T::RBrace => {
                error!(self, self.span(), "this '}}' closes nothing");
                self.bump();
            }
            _ if self.at_keyword(K::Asm) => {
                error!(self, self.span(), "assembly outside a function is not supported");
                return Err(SyntaxError);
            }
            _ => self.declaration(Place::File, &mut Statements::new())?,
        }
        Ok(())
    }

    /// A declaration with its `;`, or a function definition. Adds a statement for each variable.
    pub(crate) fn declaration(&mut self, place: Place, out: &mut Statements) -> Parse<()> {
        if self.cxx {
            return self.cxx_declaration(place, out);
        }
        if self.at_keyword(K::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers(place)?;
        if self.eat(T::Semi) {
            self.declare_nothing(&specifiers);
            return Ok(());
        }
        let mut is_first = true;
        loop {
            let declarator = self.declarator(&specifiers, Naming::Required)?;
            if is_first && declarator.params.is_some() && specifiers.storage != Some(StorageClass::Typedef) {
                if self.at(T::LBrace) {
                    return self.function_definition(place, &specifiers, declarator);
                }
                let goes_on = matches!(self.token().kind, T::Semi | T::Comma | T::Eq)
                    || (self.keyword().is_some_and(K::begins_declaration) && !self.at_keyword(K::Kernel))
                    || self.begins_type(self.token());
                if place == Place::File && !goes_on {
                    self.declare_function(&specifiers, &declarator, false);
                    return Err(self.expected("a function body or ';'"));
                }
            }
            self.init_declarator(&specifiers, &declarator, out)?;
            is_first = false;
            if !self.at(T::Comma) {
                return self.expect_semicolon("after a declaration");
            }
            let comma = self.bump();
            if self.token().starts_line() && self.keyword().is_some_and(|keyword| keyword != K::Attribute) {
                error!(self, comma, "expected ';' after a declaration, found ','").fix(comma, ";");
                return Ok(());
            }
        }
    }

    fn init_declarator(&mut self, specifiers: &Specifiers, declarator: &Declarator, out: &mut Statements) -> Parse<()> {
        if specifiers.storage == Some(StorageClass::Typedef) {
            self.declare_typedef(specifiers, declarator);
        } else if self.is_function(declarator.ty) {
            self.declare_function(specifiers, declarator, false);
        } else {
            let var = self.variable(specifiers, declarator)?;
            if !self.bodies.is_empty() {
                self.watch_variable(var);
                out.push(self.add_stmt(StmtKind::Declare(var), declarator.span));
            }
            return Ok(());
        }
        if self.at(T::Eq) {
            error!(self, declarator.span, "only a variable can have an initializer");
            return Err(SyntaxError);
        }
        Ok(())
    }

    fn variable(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> Parse<VarId> {
        if specifiers.deduced {
            self.expect(T::Eq, "and a value to take the type from")?;
            let init = self.assignment_expression()?;
            let declarator = Declarator { ty: self.deduce_from(declarator, init), ..declarator.clone() };
            let var = self.declare_variable(specifiers, &declarator, true);
            self.initialize_variable(var, init, None);
            return Ok(var);
        }
        let var = self.declare_variable(specifiers, declarator, self.at(T::Eq));
        if self.eat(T::Eq) {
            let mark = self.mark();
            let init = self.initializer().inspect_err(|_| self.invalidate(var))?;
            self.initialize_variable(var, init, Some(mark));
        } else {
            self.leave_uninitialized(var);
        }
        Ok(var)
    }

    pub(crate) fn initializer(&mut self) -> Parse<ExprId> {
        if self.at(T::LBrace) { self.braced_list() } else { self.assignment_expression() }
    }

    pub(crate) fn braced_list(&mut self) -> Parse<ExprId> {
        let open = self.bump();
        let mut items = SmallVec::<[ExprId; 16]>::new();
        let mut deepest = self.operators;
        self.nested(|this| {
            while !this.at(T::RBrace) {
                match this.cxx {
                    true => this.sibling(&mut deepest, |this| this.expression_element(Self::list_item, &mut items))?,
                    false => items.push(this.sibling(&mut deepest, Self::list_item)?),
                }
                if !this.eat(T::Comma) {
                    break;
                }
            }
            Ok(())
        })?;
        self.operators = deepest;
        let span = open.to(self.close(T::RBrace, open)?);
        let items = self.unit.expr_lists.add(items);
        Ok(self.add_pending(Pending::Braces(items), span))
    }

    fn list_item(&mut self) -> Parse<ExprId> {
        let start = self.span();
        let mut path = Vec::new();
        if self.at_name() && self.peek(1).kind == T::Colon {
            path.push(Designator::Field(self.token().name, self.bump()));
            self.bump();
            warning!(self, GnuDesignator, start, "'name: value' is obsolete").help("write '.name = value'");
        } else {
            while matches!(self.token().kind, T::Dot | T::LBracket)
                && !(self.cxx && path.is_empty() && self.at_lambda())
            {
                path.push(self.designator()?);
            }
            match path[..] {
                [] => return self.initializer(),
                _ if self.eat(T::Eq) => {}
                [Designator::Range(..)] => {
                    let after = self.previous().after();
                    warning!(self, GnuDesignator, after, "a designator without '=' is obsolete").fix(after, " =");
                }
                _ => return Err(self.expected("'=' or another designator")),
            }
        }
        let value = self.initializer()?;
        Ok(self.add_pending(Pending::Designated { path: path.into(), value }, self.since(start)))
    }

    /// `.name`, `[index]` or `[first ... last]`.
    pub(crate) fn designator(&mut self) -> Parse<Designator> {
        if self.eat(T::Dot) {
            let (name, span) = self.name("a field name")?;
            return Ok(Designator::Field(name, span));
        }
        let open = self.bump();
        let first = self.conditional_expression()?;
        let last = if self.eat(T::Ellipsis) { self.conditional_expression()? } else { first };
        self.close(T::RBracket, open)?;
        Ok(Designator::Range(first, last))
    }

    pub(crate) fn static_assertion(&mut self) -> Parse<()> {
        self.bump();
        let open = self.open(T::LParen)?;
        let condition = self.conditional_expression()?;
        let message = if self.eat(T::Comma) { Some(self.string_bytes()?) } else { None };
        self.close(T::RParen, open)?;
        self.check_static_assertion(condition, message);
        self.expect_semicolon("after a static assertion")
    }

    fn function_definition(&mut self, place: Place, specifiers: &Specifiers, declarator: Declarator) -> Parse<()> {
        if place != Place::File {
            error!(self, self.span(), "a function cannot be defined inside another")
                .help("a '}' may be missing before this function");
            return Err(SyntaxError);
        }
        let function = self.declare_function(specifiers, &declarator, true);
        let mark = self.mark();
        let result = self.function_body(function, Some(self.result_type(function))).map(drop);
        if !self.keep_bodies {
            self.release(mark);
        }
        result
    }

    /// The body of a function or a block. With no `result`, its `return` statements decide.
    pub(crate) fn function_body(&mut self, function: FunctionId, result: Option<QualType>) -> Parse<Body> {
        let outer = self.scopes.enter(ScopeKind::Function);
        self.begin_body(function, result);
        let statements = self.block_in_current_scope();
        let body = self.finish_body(statements.as_ref().ok().copied());
        self.scopes.leave_to(outer);
        statements.map(|_| body)
    }

    /// `^ result (parameters) { ... }`, where both the result and the parameters may be left out.
    pub(crate) fn block_literal(&mut self) -> Parse<ExprId> {
        let caret = self.bump();
        if !self.features.blocks {
            self.refuse_block(caret);
            return Err(SyntaxError);
        }
        let has_result = !matches!(self.token().kind, T::LParen | T::LBrace);
        let specifiers =
            if has_result { self.specifiers(Place::TypeName)? } else { Specifiers::of(QualType::VOID, caret) };
        let declarator = self.declarator(&specifiers, Naming::Abstract)?;
        let result = self.unit.types.signature(declarator.ty).map_or(declarator.ty, |signature| signature.result);
        let invoke = self.declare_block(caret, &declarator);
        let body = self.function_body(invoke, has_result.then_some(result))?;
        Ok(self.build_block(body, self.since(caret)))
    }
}
