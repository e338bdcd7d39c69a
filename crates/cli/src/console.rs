//! Diagnostics on standard error.

use std::{
    env,
    io::{self, BufWriter, IsTerminal, Write},
};

use oxcl_base::Diagnostic;
use oxcl_compile::{
    Format, Settings,
    report::{self, Style, sarif},
};

use crate::job::Job;

fn wants_colour() -> bool {
    let is_declined = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    io::stderr().is_terminal() && !is_declined && env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
}

/// Reports an error that came before any compilation.
pub fn report_alone(error: &Diagnostic) {
    let text = report::render(None, error, Style { has_colour: wants_colour(), ..Style::default() });
    // There is nowhere left to tell of a failure.
    _ = io::stderr().write_all(text.as_bytes());
}

pub fn report(settings: &Settings, jobs: &[Job]) {
    _ = write_all(settings, jobs, &mut BufWriter::new(io::stderr().lock()));
}

fn write_all(settings: &Settings, jobs: &[Job], out: &mut impl Write) -> io::Result<()> {
    if settings.format == Format::Sarif {
        let found = jobs.iter().flat_map(|job| job.diagnostics.iter().map(|it| (job.session.as_ref(), it)));
        return out.write_all(sarif::log(settings.notices.iter().map(|it| (None, it)).chain(found)).as_bytes());
    }
    let style =
        Style { has_colour: settings.colour.unwrap_or_else(wants_colour), omits_excerpts: settings.omits_excerpts };
    for notice in &settings.notices {
        out.write_all(report::render(None, notice, style).as_bytes())?;
    }
    for job in jobs {
        for diagnostic in &job.diagnostics {
            out.write_all(report::render(job.session.as_ref(), diagnostic, style).as_bytes())?;
        }
        if job.session.is_some() && !settings.omits_excerpts {
            out.write_all(report::summary(&job.diagnostics).as_bytes())?;
        }
    }
    Ok(())
}
