//! Initialisation (C99 6.7.8).
//!
//! A braced list is first turned into a log of "this member gets this", in source order. Sorting the log and
//! merging the entries for each member then settles overrides, in O(n log n) however the designators jump about.

use oxcl_ast::{Data, Element, ExprId, ExprKind, FieldId, QualType, RecordId, Scalar, TypeKind};
use oxcl_base::{List, Span};

use super::{Designator, Pending, Purpose};
use crate::{
    Sema,
    index::{Symbol, Usage},
};

/// The most elements that one `[first ... last]` may name.
const LONGEST_RANGE: u64 = 1 << 22;

#[derive(Clone)]
enum Slot {
    Whole(ExprId),
    /// Some members of an aggregate, reached by a designator or through elided braces.
    Parts(Log),
}

type Log = Vec<(u32, Slot)>;

/// The items of one braced list, and how far they have been used.
struct Items {
    list: List<ExprId>,
    next: usize,
    /// How many designators of the next item have been followed.
    followed: usize,
    failed: bool,
}

#[derive(Clone, Copy)]
enum Shape {
    Array(QualType, Option<u64>),
    Record(RecordId),
}

impl Sema<'_, '_> {
    /// The value that an initialiser gives an object of type `ty`. An array of unknown length gets one.
    #[inline]
    pub(crate) fn initialize(&mut self, ty: QualType, init: ExprId) -> ExprId {
        match (self.pending(init), self.unit.types.kind(ty)) {
            (_, TypeKind::Error) => self.error_expr(self.span_of(init)),
            _ if self.cxx => {
                self.initialize_object(ty, &[init], crate::cxx::Form::Copy, Purpose::Initialize, self.span_of(init))
            }
            (Some(&Pending::Braces(list)), _) => self.initialize_from_list(ty.unqualified(), list, self.span_of(init)),
            (_, TypeKind::Array(..)) if self.is_string_for(ty, init) => self.initialize_from_string(ty, init),
            (_, TypeKind::Array(..)) if !self.is_error(init) => {
                invalid!(
                    self,
                    self.span_of(init),
                    "an array is initialized by a braced list, not by a value of type {}",
                    init
                )
            }
            _ => self.convert(init, ty, Purpose::Initialize),
        }
    }

    pub(crate) fn is_string_for(&self, array: QualType, init: ExprId) -> bool {
        let element = self.unit.types.element(array).and_then(|element| self.unit.types.scalar(element));
        matches!(self.unit[init].kind, ExprKind::String(_))
            && matches!(element, Some(Scalar::Char | Scalar::SChar | Scalar::UChar))
    }

    pub(crate) fn initialize_from_string(&mut self, ty: QualType, init: ExprId) -> ExprId {
        let span = self.span_of(init);
        let (ExprKind::String(name), TypeKind::Array(element, len)) = (self.unit[init].kind, self.unit.types.kind(ty))
        else {
            return self.error_expr(span);
        };
        let mut bytes = self.session.names.bytes(name).to_vec();
        let len = len.unwrap_or(bytes.len() as u64 + 1);
        if bytes.len() as u64 > len {
            warning!(self, ExcessInitializers, span, "this string is longer than its array");
            bytes.truncate(len as usize);
        }
        let data = self.unit.data.push_and_get_key(Data { bytes, pointers: Vec::new() });
        let ty = self.unit.types.array_of(element, Some(len));
        self.prvalue(ExprKind::Constant(data), ty, span)
    }

    fn shape(&self, ty: QualType) -> Option<Shape> {
        match self.unit.types.kind(ty) {
            TypeKind::Array(element, len) => Some(Shape::Array(element, len)),
            TypeKind::Record(record) if self.is_aggregate_class(record) => Some(Shape::Record(record)),
            _ => None,
        }
    }

    pub(crate) fn initialize_from_list(&mut self, ty: QualType, list: List<ExprId>, span: Span) -> ExprId {
        let first = self.unit[list].first().copied();
        let shape = self.shape(ty).filter(|_| !first.is_some_and(|first| self.is_string_for(ty, first)));
        let Some(shape) = shape else {
            let items = self.unit[list].to_vec();
            if let Some(&item) =
                items.iter().find(|&&item| matches!(self.pending(item), Some(Pending::Designated { .. })))
            {
                return invalid!(self, self.span_of(item), "{} has no members to designate", ty);
            }
            return match items[..] {
                [] => self.prvalue(ExprKind::Zero, ty, span),
                _ if self.unit.types.is_vector(ty) => self.assemble_vector(ty, &items, span),
                [first, ref rest @ ..] => {
                    self.note_excess(rest.first().copied(), ty);
                    self.initialize(ty, first)
                }
            };
        };
        let mut items = Items { list, next: 0, followed: 0, failed: false };
        let log = self.fill_members(shape, ty, &mut items, true);
        if items.failed { self.error_expr(span) } else { self.settle(ty, log, span) }
    }

    fn note_excess(&mut self, item: Option<ExprId>, ty: QualType) {
        if let Some(item) = item.filter(|_| self.cxx) {
            error!(self, self.span_of(item), "too many initializers for {}", ty);
        } else if let Some(item) = item {
            warning!(self, ExcessInitializers, self.span_of(item), "too many initializers for {}", ty);
        }
    }

    /// The next item's value, and its next designator if one is left.
    fn next_item(&self, items: &Items) -> Option<(ExprId, Option<Designator>)> {
        let &item = self.unit[items.list].get(items.next)?;
        Some(match self.pending(item) {
            Some(Pending::Designated { path, value }) => (*value, path.get(items.followed).copied()),
            _ => (item, None),
        })
    }

    /// The first member from `index` on that takes an initialiser, with its type.
    fn member_from(&self, shape: Shape, index: u64) -> Option<(u64, QualType)> {
        let types = &self.unit.types;
        match shape {
            Shape::Array(element, len) => {
                (index < len.unwrap_or(u32::MAX.into()).min(u32::MAX.into())).then_some((index, element))
            }
            Shape::Record(record) => {
                let fields = types[record].fields.get(index as usize..)?.iter().map(|&field| &types[field]);
                let mut named = fields.filter(|field| field.bits.is_none() || !field.name.is_empty());
                named.next().map(|field| (field.index.into(), field.ty))
            }
        }
    }

    /// Takes items for the members of one aggregate. Without braces of its own it stops when it is full, or at a
    /// designator that belongs to the enclosing list.
    fn fill_members(&mut self, shape: Shape, ty: QualType, items: &mut Items, is_braced: bool) -> Log {
        let is_union = matches!(shape, Shape::Record(record) if self.unit.types[record].is_union);
        let (mut log, mut index, mut has_excess) = (Log::new(), 0, false);
        while let Some((value, designator)) = self.next_item(items) {
            let mut last = None;
            if let Some(designator) = designator {
                if !is_braced && items.followed == 0 {
                    break;
                }
                let Some((first, end)) = self.follow(shape, ty, designator, items) else {
                    (items.next, items.followed, items.failed) = (self.unit[items.list].len(), 0, true);
                    break;
                };
                (index, last) = (first, Some(end));
            }
            let member = self.member_from(shape, index).filter(|_| !is_union || last.is_some() || log.is_empty());
            let Some((first, member_type)) = member else {
                if !is_braced {
                    break;
                }
                self.note_excess((!has_excess).then_some(value), ty);
                (has_excess, items.next, items.followed) = (true, items.next + 1, 0);
                continue;
            };
            let slot = self.fill_member(member_type.unqualified(), items);
            let last = last.unwrap_or(first);
            if last > first && !self.is_repeatable(&slot) {
                error!(self, self.span_of(value), "the value of a range of elements must be constant");
            }
            log.extend((first..last).map(|index| (index as u32, slot.clone())));
            log.push((last as u32, slot));
            index = last + 1;
        }
        log
    }

    fn is_repeatable(&mut self, slot: &Slot) -> bool {
        match slot {
            &Slot::Whole(value) => self.is_error(value) || self.evaluate(value).is_ok(),
            Slot::Parts(log) => log.iter().all(|(_, slot)| self.is_repeatable(slot)),
        }
    }

    /// Takes at least one item for an object of type `ty`.
    fn fill_member(&mut self, ty: QualType, items: &mut Items) -> Slot {
        let Some((value, designator)) = self.next_item(items) else { return Slot::Parts(Log::new()) };
        let span = self.span_of(value);
        let is_whole = designator.is_none()
            && (self.pending(value).is_some()
                || self.is_error(value)
                || self.is_string_for(ty, value)
                || (self.unit.types.record(ty).is_some() && self.unit.types.same(ty, self.ty(value)))
                || (self.cxx && self.initializes_class(value, ty)));
        if self.cxx && designator.is_none() {
            self.check_narrowing(value, ty);
        }
        let value = match self.shape(ty) {
            Some(Shape::Array(_, None)) => invalid!(self, span, "a flexible array member cannot be initialized"),
            Some(shape) if !is_whole && self.member_from(shape, 0).is_some() => {
                return Slot::Parts(self.fill_members(shape, ty, items, false));
            }
            _ if designator.is_some() && !ty.is_error() => invalid!(self, span, "{} has no members to designate", ty),
            _ => self.initialize(ty, value),
        };
        (items.next, items.followed) = (items.next + 1, 0);
        items.failed |= self.is_error(value);
        Slot::Whole(value)
    }

    /// The first and last member that a designator names.
    fn follow(&mut self, shape: Shape, ty: QualType, designator: Designator, items: &mut Items) -> Option<(u64, u64)> {
        match (shape, designator) {
            (Shape::Record(record), Designator::Field(name, span)) => {
                self.index_member_lookup(name, ty);
                let Some(field) = self.members.find(record, name) else {
                    self.no_such_field(record, name, span);
                    return None;
                };
                self.index_symbol(name, span, Symbol::Field(field), Usage::Reference);
                let field = self.unit.types[field];
                // An anonymous member must follow the same designator again, as one that is already under way.
                if field.name.is_empty() {
                    self.repeat_designator(items, designator);
                }
                items.followed += 1;
                Some((field.index.into(), field.index.into()))
            }
            (Shape::Array(_, len), Designator::Range(first, last)) => {
                let span = self.span_over(first, last);
                let first = self.integer_constant(first, "an array designator")?;
                let last = self.integer_constant(last, "an array designator")?;
                let problem = match () {
                    () if first < 0 || last >= i128::from(len.unwrap_or(u64::MAX).min(u32::MAX.into())) => {
                        "is outside the array"
                    }
                    () if last < first => "is an empty range",
                    () if last - first >= LONGEST_RANGE.into() => "names more than 4,194,304 elements",
                    () => {
                        items.followed += 1;
                        return Some((first as u64, last as u64));
                    }
                };
                error!(self, span, "this designator {problem}");
                None
            }
            (_, Designator::Field(_, span)) => {
                error!(self, span, "{} has no fields to designate", ty);
                None
            }
            (_, Designator::Range(first, _)) => {
                error!(self, self.span_of(first), "{} has no elements to designate", ty);
                None
            }
        }
    }

    fn repeat_designator(&mut self, items: &Items, designator: Designator) {
        if let ExprKind::Unresolved(id) = self.unit[self.unit[items.list][items.next]].kind
            && let Pending::Designated { path, .. } = &mut self.pending[super::PendingId::new(id as usize)]
        {
            *path = [&path[..items.followed], &[designator], &path[items.followed..]].concat().into();
        }
    }

    fn member_type(&self, ty: QualType, index: u32) -> QualType {
        let types = &self.unit.types;
        let field = |record: RecordId| -> FieldId { types[record].fields[index as usize] };
        types
            .record(ty)
            .map(|record| types[field(record)].ty)
            .or(types.element(ty))
            .unwrap_or(QualType::ERROR)
            .unqualified()
    }

    /// The aggregate that a log describes.
    fn settle(&mut self, ty: QualType, mut log: Log, span: Span) -> ExprId {
        if self.unit.types.record(ty).is_some_and(|record| self.unit.types[record].is_union) {
            let chosen = log.last().map(|&(index, _)| index);
            log.drain(..log.iter().rposition(|&(index, _)| Some(index) != chosen).map_or(0, |other| other + 1));
        }
        log.sort_by_key(|&(index, _)| index);
        let mut elements = Vec::with_capacity(log.len());
        let mut log = log.into_iter().peekable();
        while let Some((index, mut slot)) = log.next() {
            while let Some((_, later)) = log.next_if(|&(next, _)| next == index) {
                slot = self.merge(slot, later, span);
            }
            let value = match slot {
                Slot::Whole(value) => value,
                Slot::Parts(parts) => self.settle(self.member_type(ty, index), parts, span),
            };
            elements.push(Element { index, value });
        }
        let ty = match self.unit.types.kind(ty) {
            TypeKind::Array(element, None) => {
                self.sized_array(element, elements.last().map_or(0, |last| u64::from(last.index) + 1), span)
            }
            _ => ty,
        };
        if self.cxx {
            return self.complete_aggregate(ty, elements, span);
        }
        let elements = self.unit.elements.add(elements);
        self.prvalue(ExprKind::Aggregate(elements), ty, span)
    }

    fn merge(&mut self, earlier: Slot, later: Slot, span: Span) -> Slot {
        let Slot::Parts(later) = later else { return later };
        let mut log = match earlier {
            Slot::Parts(log) => log,
            Slot::Whole(value) => match self.unit[value].kind {
                ExprKind::Aggregate(elements) => {
                    self.unit[elements].iter().map(|it| (it.index, Slot::Whole(it.value))).collect()
                }
                _ => {
                    error!(self, span, "overriding part of a member that a whole value initializes is not supported");
                    Log::new()
                }
            },
        };
        log.extend(later);
        Slot::Parts(log)
    }
}
