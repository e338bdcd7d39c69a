//! The `RUN:` lines of a test: pipelines of commands, which must all succeed.

use std::{
    env, fs,
    io::{Read, Seek, Write},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::{check, execute, ir, validator};

/// Generous: it only keeps a hang from stalling the whole run.
const TIME_LIMIT: Duration = Duration::from_secs(300);
pub const OXCL: &str = env!("CARGO_BIN_EXE_oxcl");

pub struct Test<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    /// An empty folder, in which the commands run.
    pub scratch: &'a Path,
}

/// What a command did.
#[derive(Default)]
pub struct Output {
    pub succeeded: bool,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl From<Result<Vec<u8>, String>> for Output {
    fn from(result: Result<Vec<u8>, String>) -> Self {
        match result {
            Ok(stdout) => Self { succeeded: true, stdout, stderr: Vec::new() },
            Err(message) => Self { succeeded: false, stdout: Vec::new(), stderr: message.into_bytes() },
        }
    }
}

pub fn run(path: &Path) -> Result<(), String> {
    let bytes = fs::read(path).map_err(|error| error.to_string())?;
    let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
    let test = Test { path, text: &String::from_utf8_lossy(&bytes), scratch: scratch.path() };
    let (mut line, mut count) = (String::new(), 0);
    for (index, written) in test.text.lines().enumerate() {
        let Some((_, part)) = written.split_once("RUN:") else { continue };
        line += part.trim_end();
        if line.ends_with('\\') {
            line.pop();
            continue;
        }
        test.pipeline(&line).map_err(|fault| format!("{}:{}: RUN:{line}\n{fault}", path.display(), index + 1))?;
        (line, count) = (String::new(), count + 1);
    }
    if count == 0 || !line.is_empty() {
        return Err("a test needs a whole RUN: line; put other files in a folder called Inputs".to_owned());
    }
    Ok(())
}

impl Test<'_> {
    fn substitute(&self, word: &str) -> String {
        let folder = self.path.parent().expect("a file has a folder");
        let places = [("%s", self.path), ("%S", folder), ("%t", &self.scratch.join("t"))];
        let replace =
            |part: &str| places.iter().fold(part.to_owned(), |it, (from, to)| it.replace(from, &to.to_string_lossy()));
        word.split("%%").map(replace).collect::<Vec<_>>().join("%")
    }

    fn pipeline(&self, line: &str) -> Result<(), String> {
        let words = shlex::split(line).ok_or("unmatched quote")?;
        let mut stream = Vec::new();
        for command in words.split(|word| word == "|") {
            let (must_fail, command) = match command {
                [not, rest @ ..] if not == "not" => (true, rest),
                _ => (false, command),
            };
            let (command, file) = match command {
                [rest @ .., arrow, file] if arrow == ">" => (rest, Some(self.scratch.join(self.substitute(file)))),
                _ => (command, None),
            };
            let arguments: Vec<_> = command.iter().filter(|it| *it != "2>&1").map(|it| self.substitute(it)).collect();
            let Output { succeeded, stdout, stderr } = self.command(&arguments, &stream)?;
            if succeeded == must_fail {
                let verdict = if succeeded { "succeeded, but should not" } else { "failed" };
                let shown = if stderr.is_empty() { &stdout } else { &stderr };
                return Err(format!("`{}` {verdict}:\n{}", arguments[0], String::from_utf8_lossy(shown)));
            }
            stream = if arguments.len() < command.len() { [stderr, stdout].concat() } else { stdout };
            if let Some(file) = file {
                fs::write(file, std::mem::take(&mut stream)).map_err(|error| error.to_string())?;
            }
        }
        Ok(())
    }

    /// `Err` is for what `not` must not excuse: a crash, a hang, a missing tool or a faulty test.
    fn command(&self, arguments: &[String], input: &[u8]) -> Result<Output, String> {
        let [program, arguments @ ..] = arguments else { return Err("a command is missing".to_owned()) };
        match program.as_str() {
            "check" => check::run(self, arguments, &String::from_utf8_lossy(input)),
            "execute" => execute::run(self, arguments, input),
            "ir" => ir::rewrite(arguments, input),
            "spirv-val" => self.spawn(&validator::path()?, arguments, input),
            "spirv-as" => self.spawn(&validator::path()?.with_file_name(program), arguments, input),
            "from-spirv" => ir::from_spirv(arguments, input),
            "oxcl" => self.spawn(Path::new(OXCL), arguments, input),
            _ => self.spawn(Path::new(program), arguments, input),
        }
    }

    pub fn spawn(&self, program: &Path, arguments: &[String], input: &[u8]) -> Result<Output, String> {
        self.try_spawn(program, arguments, input).map_err(|error| format!("{}: {error}", program.display()))
    }

    fn try_spawn(
        &self,
        program: &Path,
        arguments: &[String],
        input: &[u8],
    ) -> Result<Output, Box<dyn std::error::Error>> {
        let [mut stdin, mut stdout, mut stderr] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        stdin.write_all(input)?;
        stdin.rewind()?;
        // Scripts and build tools find the same `oxcl`.
        let inherited = env::var_os("PATH").unwrap_or_default();
        let search = Path::new(OXCL).parent().map(Path::to_owned).into_iter().chain(env::split_paths(&inherited));
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.scratch).env("PATH", env::join_paths(search)?);
        let mut child =
            command.stdin(Stdio::from(stdin)).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
        let start = Instant::now();
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if start.elapsed() > TIME_LIMIT {
                child.kill()?;
                return Err("it did not finish".into());
            }
            thread::sleep((start.elapsed() / 4).clamp(Duration::from_millis(1), Duration::from_millis(100)));
        };
        let mut output = Output { succeeded: status.success(), ..Output::default() };
        for (file, bytes) in [(&mut stdout, &mut output.stdout), (&mut stderr, &mut output.stderr)] {
            file.rewind()?;
            file.read_to_end(bytes)?;
        }
        if !matches!(status.code(), Some(0 | 1)) {
            return Err(format!("{status}\n{}", String::from_utf8_lossy(&output.stderr)).into());
        }
        Ok(output)
    }
}
