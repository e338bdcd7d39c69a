//! Namespaces, `using`, and linkage specifications (C++17 10.1.3, 10.3, 10.5).

use oxcl_ast::{Alias, Namespace, Parent, QualType, Role};
use oxcl_base::{Name, Span};
use oxcl_preprocess::TokenKind as T;

use super::path::{Mode, Path};
use crate::{
    Sema,
    cxx::{
        keyword::Keyword as X,
        lookup::{Qualifier, Wanted},
    },
    keyword::Keyword as K,
    parse::{AttributeKind, Place},
    scope::{Entity, Horizon, NameKind, ScopeId, ScopeKind, Using},
    tokens::{Parse, SyntaxError},
};

impl Sema<'_, '_> {
    pub(super) fn namespace(&mut self, place: Place) -> Parse<()> {
        let (is_inline, keyword) = (self.eat_keyword(K::Inline), self.bump());
        self.attributes(&mut Vec::new())?;
        if self.at_name() && self.peek(1).kind == T::Eq {
            let (name, span) = self.name("a name")?;
            self.bump();
            let scope = self.namespace_name()?;
            self.bind(NameKind::Ordinary, name, span, Entity::Namespace(scope));
            return self.expect_semicolon("after a namespace alias");
        }
        if place != Place::File {
            error!(self, keyword, "a namespace can stand only in another, or at file scope");
            return Err(SyntaxError);
        }
        loop {
            let (name, span) = if self.at_name() { self.name("a name")? } else { (Name::EMPTY, keyword) };
            self.enter_namespace(name, span, is_inline)?;
            if !self.eat(T::ColonColon) {
                break;
            }
        }
        self.attributes(&mut Vec::new())?;
        self.declarations_in_braces()
    }

    fn declarations_in_braces(&mut self) -> Parse<()> {
        let open = self.open(T::LBrace)?;
        while !self.at(T::RBrace) && !self.at_end() {
            _ = self.recovering_declaration();
        }
        self.close(T::RBrace, open).map(drop)
    }

    fn enter_namespace(&mut self, name: Name, span: Span, is_inline: bool) -> Parse<()> {
        let (outer, key) =
            (self.scopes.current(), if name.is_empty() { self.intern("(unnamed namespace)") } else { name });
        let within = std::iter::once(outer)
            .chain(self.scopes[outer].usings.iter().filter(|it| it.is_inline).map(|it| it.namespace));
        let earlier = within
            .filter_map(|scope| self.scopes.bindings_in(scope, key, Horizon::NONE).next())
            .map(|it| (it.entity, it.span))
            .next();
        let scope = match earlier {
            Some((Entity::Namespace(scope), _)) => scope,
            Some((_, at)) => {
                self.redefinition(name, span, at, " as a namespace");
                return Err(SyntaxError);
            }
            None => {
                let parent = self.current_parent();
                let (id, scope) = (
                    self.unit.types.namespaces.push_and_get_key(Namespace { name, parent, is_inline }),
                    self.scopes.add(ScopeKind::Namespace, outer),
                );
                self.cpp.namespace_scopes.push(scope);
                self.scopes[scope].owner = Some(Parent::Namespace(id));
                if is_inline || name.is_empty() {
                    let since = self.scopes.horizon();
                    self.scopes[outer].usings.push(Using { namespace: scope, since, is_inline });
                }
                self.scopes.declare(NameKind::Ordinary, key, span, Entity::Namespace(scope));
                scope
            }
        };
        self.index_entity(name, span, Entity::Namespace(scope), crate::index::Usage::Declaration);
        self.scopes.leave_to(scope);
        Ok(())
    }

    fn namespace_name(&mut self) -> Parse<ScopeId> {
        let mut path = self.path(Mode::Expression)?;
        if path.qualifier.is_none() {
            path.found = self.lookup_unqualified(path.name, Wanted::Scope);
        }
        if let Some(Entity::Namespace(scope)) = path.found.first() {
            return Ok(scope);
        }
        if !path.is_invalid {
            error!(self, path.span, "{} is not a namespace", path.name);
        }
        Err(SyntaxError)
    }

    pub(super) fn linkage_specification(&mut self) -> Parse<()> {
        let (_, span, language) = (self.bump(), self.span(), self.string_bytes()?);
        if !self.is_spelled(language, "C") && !self.is_spelled(language, "C++") {
            error!(self, span, "a linkage is \"C\" or \"C++\"");
        }
        let is_c = self.is_spelled(language, "C");
        let outer = std::mem::replace(&mut self.cpp.here.is_extern_c, is_c);
        let parsed = match self.at(T::LBrace) {
            true => self.declarations_in_braces(),
            false => {
                self.cpp.here.implies_extern = true;
                self.cxx_declaration(Place::File, &mut crate::parse::Statements::new())
            }
        };
        (self.cpp.here.is_extern_c, self.cpp.here.implies_extern) = (outer, false);
        parsed
    }

    pub(super) fn using_declaration(&mut self) -> Parse<()> {
        self.bump();
        if self.eat_cxx(X::Namespace) {
            let (namespace, since, scope) = (self.namespace_name()?, self.scopes.horizon(), self.scopes.current());
            self.scopes[scope].usings.push(Using { namespace, since, is_inline: false });
        } else if self.at_alias() {
            let (name, span) = self.name("a name")?;
            let (ty, align) = self.aliased_type()?;
            self.declare_alias(Alias { name, span, ty, align });
        } else {
            loop {
                self.list_element(
                    |this| this.path(Mode::Expression),
                    |this, path, is_open| _ = is_open || this.bring_in(&path),
                )?;
                if !self.eat(T::Comma) {
                    break;
                }
            }
        }
        self.expect_semicolon("after 'using'")
    }

    fn at_alias(&mut self) -> bool {
        let next = self.peek(1);
        self.at_name() && (matches!(next.kind, T::Eq | T::LBracket) || self.keyword_of(next) == Some(K::Attribute))
    }

    /// What follows the name in `using name = type`, and the alignment that its attributes give.
    pub(in crate::cxx) fn aliased_type(&mut self) -> Parse<(QualType, Option<u32>)> {
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        let span = self.expect(T::Eq, "and a type")?;
        let ty = self.type_name()?;
        let ty = if self.has_placeholder(ty) {
            self.invalid_type(span, text!(self, "an alias cannot be of {}, which has nothing to be deduced from", ty))
        } else {
            self.apply_type_attributes(ty, &mut attributes)
        };
        let aligns = attributes
            .iter()
            .filter_map(|it| if let AttributeKind::Aligned(align) = it.kind { Some(align) } else { None });
        Ok((ty, aligns.max()))
    }

    /// Carries out one using-declarator. Returns whether it was valid.
    fn bring_in(&mut self, path: &Path) -> bool {
        let class = self.declaring_class();
        let from = if let Some(Qualifier::Type(ty)) = path.qualifier { self.unit.types.record(ty) } else { None };
        let is_base = class
            .zip(from)
            .is_some_and(|(class, from)| self.base_path(class, from).is_some() || self.members.is_damaged(class));
        match (class, from) {
            _ if path.is_invalid => return false,
            _ if path.qualifier.is_none() => _ = error!(self, path.span, "a using-declaration needs a qualified name"),
            (_, Some(from)) if !is_base => {
                _ = error!(self, path.span, "{} is not a base of the class here", self.class_type(from))
            }
            (Some(class), _) if path.role == Role::Constructor => self.class_mut(class).constructing_bases.extend(from),
            _ if path.found.is_empty() => _ = self.refuse_missing(path),
            _ => {
                for &member in &path.found.members {
                    if path.found.members.len() == 1 {
                        self.check_named_access(member, None, path.name, path.span);
                    }
                    self.bind(NameKind::Ordinary, path.name, path.span, member.entity);
                }
            }
        }
        true
    }
}
