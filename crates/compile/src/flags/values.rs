//! The flags whose values need checking.

use std::ffi::OsStr;

use oxcl_base::{Arch, Diagnostic, Language, Level, Span, Target, Warning, nearest};

use super::{Parser, Result, error};
use crate::{Format, verify};

pub(super) fn text(value: &OsStr) -> Result<String> {
    value.to_str().map(str::to_owned).ok_or_else(|| error(format!("{value:?} is not in UTF-8")))
}

fn invalid<'a>(flag: &str, value: &OsStr, choices: impl IntoIterator<Item = &'a str>) -> Box<Diagnostic> {
    let mut error = error(format!("invalid value '{}' for '{flag}'", value.display()));
    error.help(format!("use one of {}", choices.into_iter().collect::<Vec<_>>().join(", ")));
    error
}

fn choose<T: Copy>(flag: &str, value: &OsStr, choices: &[(&str, T)]) -> Result<T> {
    let chosen = choices.iter().find(|(name, _)| value == *name).map(|&(_, meaning)| meaning);
    chosen.ok_or_else(|| invalid(flag, value, choices.iter().map(|&(name, _)| name).filter(|name| !name.is_empty())))
}

impl Parser {
    pub(super) fn opt_level(&mut self, value: &OsStr) -> Result {
        let levels =
            [("0", 0), ("", 1), ("1", 1), ("g", 1), ("2", 2), ("s", 2), ("z", 2), ("3", 3), ("4", 3), ("fast", 3)];
        self.settings.opt_level = Some(choose("-O", value, &levels)?);
        self.settings.math.fast_relaxed_math |= value == "fast";
        Ok(())
    }

    pub(super) fn standard(&mut self, value: &OsStr) -> Result {
        let language = Language::from_name(&text(value)?);
        self.settings.language =
            Some(language.ok_or_else(|| invalid("-cl-std", value, Language::NAMES.map(|it| it.0)))?);
        Ok(())
    }

    pub(super) fn language(&mut self, value: &OsStr) -> Result {
        self.settings.is_cxx = choose("-x", value, &[("cl", Some(false)), ("clcpp", Some(true)), ("none", None)])?;
        Ok(())
    }

    pub(super) fn target(&mut self, value: &OsStr) -> Result {
        let architectures = Target::ARCHITECTURES.into_iter().chain(["or spirv64v1.0 to spirv64v1.6"]);
        self.settings.target =
            Target::from_triple(&text(value)?).ok_or_else(|| invalid("--target", value, architectures))?;
        Ok(())
    }

    pub(super) fn finish_target(&mut self) -> Result {
        let target = &mut self.settings.target;
        (target.cpu, target.features) = (self.cpu.take(), std::mem::take(&mut self.target_features));
        oxcl_llvm::amdgpu::check_target(target)?;
        if self.settings.llvm.resource_usage.is_some() && (target.arch != Arch::Amdgcn || target.cpu.is_none()) {
            return Err(error("--resource-usage needs an AMD GPU, as in --target=amdgcn-amd-amdhsa -mcpu=gfx1030"));
        }
        match target.processor() {
            Some(cpu) if target.arch == Arch::R600 && Target::r600_processors().all(|known| known != cpu) => {
                Err(invalid("-mcpu", cpu.as_ref(), Target::r600_processors()))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn code_object_version(&mut self, value: &OsStr) -> Result {
        self.settings.llvm.code_object_version =
            Some(choose("-mcode-object-version", value, &[("4", 4), ("5", 5), ("6", 6)])?);
        Ok(())
    }

    pub(super) fn resource_usage(&mut self, value: &OsStr) -> Result {
        use oxcl_llvm::amdgpu::UsageFormat::{Json, Table};
        self.settings.llvm.resource_usage =
            Some(choose("--resource-usage", value, &[("table", Table), ("json", Json)])?);
        Ok(())
    }

    pub(super) fn extensions(&mut self, value: &OsStr) -> Result {
        for item in text(value)?.split(',').filter(|item| !item.is_empty()) {
            let name = item.strip_prefix(['+', '-']).unwrap_or(item);
            self.settings.extensions.push((name.to_owned(), !item.starts_with('-')));
        }
        Ok(())
    }

    pub(super) fn fp_contract(&mut self, value: &OsStr) -> Result {
        let modes = [("on", true), ("fast", true), ("fast-honor-pragmas", true), ("off", false)];
        self.settings.fp_contract = Some(choose("-ffp-contract", value, &modes)?);
        Ok(())
    }

    pub(super) fn include(&mut self, value: &OsStr) -> Result {
        let name = text(value)?;
        if oxcl_preprocess::is_default_header(&name) {
            self.settings.includes_default_header = true;
        } else {
            self.settings.preprocessor.forced_includes.push(name);
        }
        Ok(())
    }

    pub(super) fn error_limit(&mut self, value: &OsStr) -> Result {
        let limit = text(value)?.parse();
        self.settings.error_limit =
            limit.map_err(|_| error(format!("'-ferror-limit' needs a number, not {value:?}")))?;
        Ok(())
    }

    pub(super) fn format(&mut self, value: &OsStr) -> Result {
        let formats = [("clang", Format::Text), ("sarif", Format::Sarif), ("SARIF", Format::Sarif)];
        self.settings.format = choose("-fdiagnostics-format", value, &formats)?;
        Ok(())
    }

    pub(super) fn colour(&mut self, value: &OsStr) -> Result {
        let choices = [("auto", None), ("always", Some(true)), ("never", Some(false))];
        self.settings.colour = choose("-fdiagnostics-color", value, &choices)?;
        Ok(())
    }

    pub(super) fn verify_prefixes(&mut self, value: &OsStr) -> Result {
        for prefix in text(value)?.split(',') {
            let is_word = prefix.chars().all(verify::is_word_char);
            if !is_word || !prefix.starts_with(|first: char| first.is_ascii_alphabetic()) {
                return Err(error(format!("-verify prefix '{prefix}' must be a letter, then letters, digits, - or _")));
            }
            self.settings.verify.prefixes.push(prefix.to_owned());
        }
        Ok(())
    }

    pub(super) fn verify_ignores(&mut self, value: &OsStr) -> Result {
        for level in text(value)?.split(',') {
            choose(
                "-verify-ignore-unexpected",
                level.as_ref(),
                &["error", "warning", "note", "remark"].map(|it| (it, ())),
            )?;
            self.settings.verify.ignored_levels.push(level.to_owned());
        }
        Ok(())
    }

    /// `-pedantic` comes first wherever it stands, so that `-Wno-NAME` overrides it.
    pub(super) fn finish_warnings(&mut self) {
        let levels = &mut self.settings.warnings;
        if self.pedantic_errors {
            levels.refuse_extensions();
        } else if self.pedantic {
            levels.apply("pedantic");
        }
        let unknown: Vec<_> =
            self.warnings.iter().filter(|it| !levels.apply(if it.is_empty() { "extra" } else { it })).collect();
        if levels.level(Warning::UnknownWarningOption) == Level::Ignored {
            return;
        }
        // These stay warnings under `-Werror`: the option may be one of the many that only clang has.
        let mut notice = |message| {
            self.settings.notices.push(Diagnostic::warning(Warning::UnknownWarningOption, Span::NONE, message));
        };
        for option in unknown {
            let prefix = ["no-error=", "error=", "no-"].into_iter().find(|it| option.starts_with(it)).unwrap_or("");
            // A warning that oxcl lacks is already off.
            if !prefix.starts_with("no-") {
                notice(match nearest(&option[prefix.len()..], Warning::option_names()) {
                    Some(meant) => format!("unknown warning option '-W{option}'; did you mean '-W{prefix}{meant}'?"),
                    None => format!("unknown warning option '-W{option}'"),
                });
            }
        }
    }
}
