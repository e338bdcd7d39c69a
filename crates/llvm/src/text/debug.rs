//! Line tables, for `-g`.

use oxcl_base::Span;
use oxcl_ir::Function;

use super::{Writer, names::quoted};

/// A function as debug information knows it.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub node: usize,
    file: usize,
}

impl Writer<'_> {
    fn file(&mut self, name: &str) -> usize {
        self.metadata.number(format!("!DIFile(filename: {}, directory: \"\")", quoted(name)))
    }

    /// `None` without `-g`, and for a function that the compiler made.
    pub(super) fn scope(&mut self, function: &Function) -> Option<Scope> {
        let at = self.sources.position(function.span.start).filter(|_| self.options.debug_info)?;
        let (file, line) = (self.file(at.name), at.line);
        let unit = *self.compile_unit.get_or_insert_with(|| {
            let fields = format!("language: DW_LANG_OpenCL, file: !{file}, producer: \"oxcl\"");
            self.metadata.distinct(|_| format!("distinct !DICompileUnit({fields}, emissionKind: LineTablesOnly)"))
        });
        let ty = self.metadata.number("!DISubroutineType(types: !{})".to_owned());
        let node = self.metadata.distinct(|_| {
            format!(
                "distinct !DISubprogram(name: {}, scope: !{file}, file: !{file}, line: {line}, type: !{ty}, \
                 scopeLine: {line}, spFlags: DISPFlagDefinition, unit: !{unit})",
                quoted(&function.name)
            )
        });
        Some(Scope { node, file })
    }

    /// What to append to an instruction that comes from `span`. Line 0 stands for no place.
    pub(super) fn location(&mut self, scope: Scope, span: Span) -> String {
        let at = self.sources.position(span.start);
        let (line, column) = at.map_or((0, 0), |at| (at.line, u16::try_from(at.column).unwrap_or(0)));
        let mut node = scope.node;
        if let Some(file) = at.map(|at| self.file(at.name)).filter(|&file| file != scope.file) {
            node =
                self.metadata.number(format!("!DILexicalBlockFile(scope: !{node}, file: !{file}, discriminator: 0)"));
        }
        format!(
            ", !dbg !{}",
            self.metadata.number(format!("!DILocation(line: {line}, column: {column}, scope: !{node})"))
        )
    }
}
