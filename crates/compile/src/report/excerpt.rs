//! The lines of source under a message, with its spans underlined.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use oxcl_base::{FileId, Note, Sources, Span};

/// Generated sources have lines of any length. Only this many bytes on each side of the spans are shown.
const CONTEXT: usize = 100;
/// A label further from the first span than this gets an excerpt of its own.
const NEARBY: usize = 200;

struct Mark<'a> {
    file: FileId,
    line: u32,
    /// The bytes of the line, and those to underline.
    line_range: Range<usize>,
    range: Range<usize>,
    label: Option<&'a str>,
    is_primary: bool,
}

fn mark<'a>(sources: &Sources, span: Span, label: Option<&'a str>, is_primary: bool) -> Option<Mark<'a>> {
    let span = sources.use_site(span);
    let (file, start) = sources.file_offset(span.start)?;
    let source = sources.file(file);
    let physical = source.physical_line(start) as usize;
    let line_start = source.line_starts()[physical - 1] as usize;
    let next_line = source.line_starts().get(physical).map_or(source.text.len(), |&next| next as usize);
    let line_end =
        next_line - source.text[line_start..next_line].iter().rev().take_while(|it| b"\r\n".contains(it)).count();
    let start = (start as usize).min(line_end);
    let end = sources.file_offset(span.end).filter(|&(last, _)| last == file).map_or(start, |(_, end)| end as usize);
    let range = start..end.clamp(start, line_end.min(start + NEARBY));
    Some(Mark {
        file,
        line: sources.position(span.start)?.line,
        line_range: line_start..line_end,
        range,
        label,
        is_primary,
    })
}

/// Empty if `span` has no place. `ink` is for the first underline, if there is to be colour.
pub(super) fn excerpt(sources: &Sources, span: Span, labels: &[Note], ink: Option<anstyle::Style>) -> String {
    let own_label = labels.iter().position(|label| label.span == span);
    let Some(first) = mark(sources, span, own_label.map(|index| &*labels[index].message), true) else {
        return String::new();
    };
    let mut lines = vec![vec![first]];
    let others = labels.iter().enumerate().filter(|&(index, _)| Some(index) != own_label);
    for mark in others.filter_map(|(_, label)| mark(sources, label.span, Some(&label.message), false)) {
        let is_beside = |line: &&mut Vec<Mark>| {
            let Mark { file, line_range, range, .. } = &line[0];
            (*file, line_range) == (mark.file, &mark.line_range) && range.start.abs_diff(mark.range.start) <= NEARBY
        };
        match lines.iter_mut().find(is_beside) {
            Some(line) => line.push(mark),
            None => lines.push(vec![mark]),
        }
    }
    let main_file = lines[0][0].file;
    lines.sort_by_key(|line| (line[0].file != main_file, line[0].line));
    let renderer = ink.map_or(Renderer::plain(), |ink| Renderer::styled().error(ink));
    let mut out = String::new();
    for line in &lines {
        if line[0].file != main_file {
            out += &format!("  in {}:\n", sources.file(line[0].file).name.escape_debug());
        }
        let drawn = renderer.render(&[Group::with_level(Level::ERROR).element(snippet(sources, line))]);
        // The first row is an empty margin.
        out.extend(drawn.lines().skip(1).flat_map(|row| ["  ", row, "\n"]));
    }
    out
}

fn snippet<'a>(sources: &Sources, marks: &[Mark<'a>]) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let Mark { file, line, line_range, range, .. } = &marks[0];
    let (first, last) =
        marks.iter().fold((range.start, range.end), |(a, b), it| (a.min(it.range.start), b.max(it.range.end)));
    let window = first.saturating_sub(CONTEXT).max(line_range.start)..(last + CONTEXT).min(line_range.end);
    let bytes = &sources.file(*file).text[window.clone()];
    let text = String::from_utf8_lossy(bytes).into_owned();
    // Bytes that are not UTF-8 change length on the way.
    let offset = |at: usize| text.floor_char_boundary(String::from_utf8_lossy(&bytes[..at - window.start]).len());
    let annotations: Vec<_> = marks
        .iter()
        .map(|mark| {
            let kind = if mark.is_primary { AnnotationKind::Primary } else { AnnotationKind::Context };
            kind.span(offset(mark.range.start)..offset(mark.range.end)).label(mark.label)
        })
        .collect();
    Snippet::source(text).line_start(*line as usize).annotations(annotations)
}
