//! Diagnostics on standard error.

use std::io::{self, BufWriter, Write};

use oxcl_compile::{
    Format, Settings,
    output::wants_colour,
    report::{self, Style, sarif},
};

use crate::job::Job;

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
