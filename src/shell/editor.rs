//! Line editing, and the completion of commands, names and files.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::{self, Write};
use std::os::fd::AsFd;

use nix::poll::{PollFd, PollFlags, poll};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::config::Configurer;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::MemHistory;
use rustyline::validate::Validator;
use rustyline::{ColorMode, CompletionType, Config, Context, Editor, Helper};

use super::{settings, table};

/// The wait must end, as pasted lines may already lie in the editor's buffer.
const BARE_MILLISECONDS: u8 = 250;

pub type LineEditor = Editor<Completion, MemHistory>;

#[derive(Default)]
pub struct Completion {
    /// Variables, DEFINEs, constants and properties.
    pub names: Vec<String>,
    pub is_new_prompt: Cell<bool>,
}

pub fn open() -> Option<LineEditor> {
    // Programs drive the shell through a terminal too, and read all that comes before a prompt.
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .color_mode(ColorMode::Forced)
        .bracketed_paste(false)
        .build();
    let mut editor = Editor::with_history(config, MemHistory::new()).ok()?;
    editor.enable_synchronized_output(false);
    editor.set_helper(Some(Completion::default()));
    Some(editor)
}

impl Completer for Completion {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        context: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let is_in_name = |letter: char| letter.is_alphanumeric() || "_.[]$#".contains(letter);
        let before = line[..cursor].trim_end_matches(is_in_name);
        let typed = &line[before.len()..cursor];
        let earlier: Vec<&str> = before
            .rsplit(';')
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .collect();
        let choices: Vec<&str> = match earlier[..] {
            [] | ["help"] => table::COMMANDS.iter().map(|command| command.name).collect(),
            ["set"] | ["unset", ..] => settings::names().collect(),
            [
                "source" | "read_model" | "read_trace" | "process_model" | "encode_variables"
                | "set",
                ..,
            ]
            | [.., "-o"] => {
                return FilenameCompleter::new().complete(line, cursor, context);
            }
            _ => self.names.iter().map(String::as_str).collect(),
        };
        let matching = choices.into_iter().filter(|name| name.starts_with(typed));
        let pair = |name: &str| Pair {
            display: name.into(),
            replacement: name.into(),
        };
        Ok((before.len(), matching.map(pair).collect()))
    }
}

impl Hinter for Completion {
    type Hint = String;
}

impl Highlighter for Completion {
    /// The editor surrounds its prompt with control codes, which a program that drives the shell
    /// would take for output. So the prompt is first written bare, and the editor draws over it
    /// once there is input or a moment has passed, in a spelling that no program takes for it.
    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        if self.is_new_prompt.take() {
            let (stdin, mut stdout) = (io::stdin(), io::stdout());
            // A broken terminal is reported when the editor uses it next.
            let _ = write!(stdout, "{prompt}").and_then(|()| stdout.flush());
            let _ = poll(
                &mut [PollFd::new(stdin.as_fd(), PollFlags::POLLIN)],
                BARE_MILLISECONDS,
            );
        }
        prompt.replace(' ', "\x1b[m ").into()
    }
}

impl Validator for Completion {}

impl Helper for Completion {}
