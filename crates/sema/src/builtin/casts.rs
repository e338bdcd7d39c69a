//! The casts that would make a failed call to a builtin right.

use oxcl_ast::{ExprFlags, ExprId, ExprKind, QualType, Scalar};
use oxcl_base::Diagnostic;

use super::{Candidate, FamilyId};
use crate::{
    Sema,
    check::{Argument, Rank, Resolution},
};

impl Sema<'_, '_> {
    /// Finds the overload that the least harmful casts reach, and suggests those casts that it cannot do without.
    pub(super) fn suggest_casts(
        &self,
        diagnostic: &mut Diagnostic,
        family: FamilyId,
        args: &[ExprId],
        described: &[Argument],
    ) -> bool {
        let candidates = &self.builtins.families[family].candidates;
        let harm = |candidate: &Candidate<'_>| {
            let each = args.iter().zip(described).zip(&candidate.params);
            let total: Option<u32> = each.map(|((&arg, &from), &to)| self.harm_of_cast(arg, from, to)).sum();
            total.filter(|_| candidate.params.len() == args.len())
        };
        let Some((_, best)) = candidates.iter().enumerate().filter_map(|(index, it)| Some((harm(it)?, index))).min()
        else {
            return false;
        };
        let params = &candidates[best].params;
        let mut trial: Vec<_> = params
            .iter()
            .map(|&ty| Argument { ty: self.unit.types.canonical(ty), is_null: false, by_width: None })
            .collect();
        let mut cures = Vec::new();
        for (index, &arg) in args.iter().enumerate() {
            let cast = std::mem::replace(&mut trial[index], described[index]);
            if !matches!(self.resolve_builtin(family, &trial), Resolution::Best(chosen) if chosen == best) {
                trial[index] = cast;
                cures.push(self.suggest_cast(diagnostic, arg, self.as_written(params[index], args), index + 1));
            }
        }
        let form = candidates[best].overload.family();
        diagnostic.help(format!("the builtin is '{form}': {}", cures.join(", and ")));
        !cures.is_empty()
    }

    /// `ty` under the name that some argument has for it, such as `size_t`.
    fn as_written(&self, ty: QualType, args: &[ExprId]) -> QualType {
        args.iter().map(|&arg| self.ty(arg).unqualified()).find(|&it| self.unit.types.same(it, ty)).unwrap_or(ty)
    }

    /// `None` if no cast makes sense.
    fn harm_of_cast(&self, arg: ExprId, from: Argument, to: QualType) -> Option<u32> {
        let types = &self.unit.types;
        let (Some((source, lanes)), Some((target, wanted_lanes))) = (types.lanes(from.ty), types.lanes(to)) else {
            return self.fit(from, to).filter(|fit| fit.rank < Rank::Lax).map(|_| 0);
        };
        let widening = u32::from(lanes != wanted_lanes) * 4;
        if lanes != wanted_lanes && lanes != 1 {
            return None;
        }
        let is_literal = matches!(self.unit[arg].kind, ExprKind::Int(_) | ExprKind::Float(_));
        let change = match (source.is_float(), target.is_float()) {
            _ if source == target => 0,
            (true, false) => 100,
            // `float` is the one type that every device has, and is fast at.
            (false, true) if target == Scalar::Float => 12,
            (false, true) => 14,
            _ if target.bytes() < source.bytes() && !is_literal => 30,
            // As in C's arithmetic, unsigned wins over signed.
            _ => 10 + u32::from(target.is_signed_integer()),
        };
        Some(widening + if is_literal { change / 2 } else { change })
    }

    /// Adds the edit, and says what it does.
    fn suggest_cast(&self, diagnostic: &mut Diagnostic, arg: ExprId, to: QualType, position: usize) -> String {
        let (types, expr) = (&self.unit.types, self.unit[arg]);
        let is_vector = types.is_vector(expr.ty);
        let binds_tightly = expr.is_place()
            || expr.flags.intersects(ExprFlags::PARENTHESIZED | ExprFlags::EXPLICIT)
            || matches!(expr.kind, ExprKind::Call { .. } | ExprKind::Unary(..));
        let (opening, cure) = match types.lanes(to) {
            Some((element, lanes)) if is_vector => {
                let function = format!("convert_{}{lanes}", element.name());
                (function.clone(), format!("pass argument {position} through {function}()"))
            }
            _ => (format!("({})", self.spell(to)), format!("cast argument {position} with ({})", self.spell(to))),
        };
        let text = self.session.sources.text(expr.span).unwrap_or_default();
        let is_one_token = text.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'));
        if !is_vector && !types.is_vector(to) && (binds_tightly || is_one_token) {
            diagnostic.fix(expr.span.before(), opening);
        } else {
            diagnostic.fix(expr.span.before(), opening + "(").fix(expr.span.after(), ")");
        }
        cure
    }
}
