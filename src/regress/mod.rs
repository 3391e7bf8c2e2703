//! Regression tests: a model against what a checker once printed for it, or prints now.

mod compare;
mod counterexample;
mod counts;
mod discover;
mod finding;
mod matching;
mod output;
mod peer;
mod record;
mod summary;

pub use compare::{Scope, compare};
pub use discover::{find_models, saved_path};
pub use finding::{Finding, Report, Standing, Topic};
pub use output::Output;
pub use peer::compare_live;
pub use record::record;
pub use summary::{junit_suites, summary};

use crate::check::{Checker, Options};
use crate::model::{Dialect, Model};

/// A model file, and the limits within which to check it.
pub struct Subject<'a> {
    pub path: &'a std::path::Path,
    pub bytes: &'a [u8],
    pub dialect: Dialect,
    pub options: Options,
}

impl Subject<'_> {
    fn checker(&self, traces: bool) -> Result<Checker, Finding> {
        let name = self.path.display().to_string();
        let options = Options {
            traces,
            ..self.options.clone()
        };
        Model::load(&name, self.bytes, self.dialect)
            .and_then(|model| Checker::new(model, options))
            .map_err(|rejection| {
                let errors = finding::rendered(&rejection.sources, &rejection.diagnostics);
                Finding::about_file(Standing::Refused, format!("the model is refused\n{errors}"))
            })
    }
}
